"""The job of triage.sql in Polars: python triage.py SCHEMA LOG."""

import sys

import polars as pl

TEXT = pl.String()


def instant(key: str) -> pl.Expr:
    return pl.col(key).str.to_datetime("%Y-%m-%dT%H:%M:%S%.fZ", time_unit="us")


def inner(key: str, field: str) -> pl.Expr:
    return pl.col(key).struct.field(field)


def plain(log: str) -> pl.LazyFrame:
    keys = ["ts", "level", "service", "error_class", "message"]
    return pl.scan_ndjson(log, schema=dict.fromkeys(keys, TEXT)).with_columns(ts=instant("ts"))


def interleaved(log: str) -> pl.LazyFrame:
    # One logger's service is a name and another's an object. Read as text, both tell services apart.
    keys = "ts @timestamp timestamp level severity service name app error_class exception_class message msg"
    schema: dict[str, pl.DataType] = dict.fromkeys(keys.split(), TEXT)
    typed = pl.Struct({"type": TEXT})
    schema |= {"time": pl.Int64(), "log": pl.Struct({"level": TEXT}), "err": typed, "error": typed}
    numbered = pl.col("level").replace({"20": "debug", "30": "info", "40": "warn", "50": "error"})
    epoch = pl.from_epoch("time", "ms").dt.cast_time_unit("us")
    return pl.scan_ndjson(log, schema=schema).select(
        ts=pl.coalesce(instant("ts"), instant("@timestamp"), instant("timestamp"), epoch),
        level=pl.coalesce(numbered, inner("log", "level"), pl.col("severity").str.to_lowercase()),
        service=pl.coalesce("name", "app", "service"),
        error_class=pl.coalesce("error_class", inner("err", "type"), inner("error", "type"), "exception_class"),
        message=pl.coalesce("message", "msg"),
    )


def media(log: str) -> pl.LazyFrame:
    schema = {"time": TEXT, "log": TEXT, "kubernetes": pl.Struct({"container_name": TEXT})}
    own = pl.Struct(dict.fromkeys(["level", "s", "msg", "message", "RequestPath"], TEXT))
    line = pl.col("log")
    return (
        pl.scan_ndjson(log, schema=schema)
        .with_columns(own=pl.when(line.str.starts_with("{")).then(line).str.json_decode(own))
        .select(
            ts=instant("time"),
            level=pl.coalesce(inner("own", "level"), inner("own", "s")),
            service=inner("kubernetes", "container_name"),
            error_class=pl.lit(None, TEXT),
            message=pl.coalesce(
                inner("own", "msg").replace("", None),
                inner("own", "message"),
                inner("own", "RequestPath"),
                line,
            ),
        )
    )


def triage(records: pl.LazyFrame) -> pl.DataFrame:
    template = pl.col("message").str.replace_all(r"(?-u)[\w./-]*[0-9/][\w./-]*", "<*>")
    return (
        records.group_by(
            "level", "error_class", "service", template=template, minute=pl.col("ts").dt.truncate("1m")
        )
        .len()
        .group_by("level", "error_class", "template")
        .agg(records=pl.col("len").sum(), first=pl.col("minute").min(), last=pl.col("minute").max())
        .sort("records", descending=True)
        .head(50)
        .collect(engine="streaming")
    )


if __name__ == "__main__":
    read = {"plain": plain, "interleaved": interleaved, "media": media}[sys.argv[1]]
    sys.stdout.write(triage(read(sys.argv[2])).write_csv())

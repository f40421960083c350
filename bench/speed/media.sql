-- The records of the media system, whose path is in $LOG: a shipper's envelope around
-- each program's own line, which is unwrapped if it is JSON. They have no class.
CREATE TEMP VIEW records AS
SELECT time AS ts, coalesce(own.level, own.s) AS level, kubernetes.container_name AS service, NULL AS error_class,
       coalesce(nullif(own.msg, ''), own.message, own.RequestPath, log) AS message
FROM (
  SELECT *, json_transform(CASE WHEN starts_with(log, '{') THEN log END,
    '{"level": "VARCHAR", "s": "VARCHAR", "msg": "VARCHAR", "message": "VARCHAR", "RequestPath": "VARCHAR"}') AS own
  FROM read_ndjson(getenv('LOG'), columns = {time: 'TIMESTAMP', log: 'VARCHAR', kubernetes: 'STRUCT(container_name VARCHAR)'})
);

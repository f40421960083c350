-- The records of the interleaved log, whose path is in $LOG: each of its four
-- loggers has its own keys. DuckDB is told them all, and leaves stack traces unread.
CREATE TEMP VIEW records AS
SELECT coalesce(ts, "@timestamp", timestamp, epoch_ms(time)) AS ts,
       CASE level WHEN '20' THEN 'debug' WHEN '30' THEN 'info' WHEN '40' THEN 'warn' WHEN '50' THEN 'error'
         ELSE coalesce(level, log.level, lower(severity)) END AS level,
       coalesce(name, app, service ->> 'name', service ->> '$') AS service,
       coalesce(error_class, err.type, error.type, exception_class) AS error_class,
       coalesce(message, msg) AS message
FROM read_ndjson(getenv('LOG'), columns = {
  ts: 'TIMESTAMP', "@timestamp": 'TIMESTAMP', timestamp: 'TIMESTAMP', time: 'BIGINT',
  level: 'VARCHAR', log: 'STRUCT(level VARCHAR)', severity: 'VARCHAR',
  service: 'JSON', name: 'VARCHAR', app: 'VARCHAR',
  error_class: 'VARCHAR', err: 'STRUCT(type VARCHAR)', error: 'STRUCT(type VARCHAR)', exception_class: 'VARCHAR',
  message: 'VARCHAR', msg: 'VARCHAR'
});

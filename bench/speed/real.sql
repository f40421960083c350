-- The records of the labelled incidents, whose path is in $LOG. They have no class.
CREATE TEMP VIEW records AS
SELECT time AS ts, level, service, NULL AS error_class, message
FROM read_ndjson(getenv('LOG'), columns = {
  time: 'TIMESTAMP', level: 'VARCHAR', service: 'VARCHAR', message: 'VARCHAR'
});

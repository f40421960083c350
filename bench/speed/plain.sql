-- The records of the plain log, whose path is in $LOG. DuckDB is told the schema.
CREATE TEMP VIEW records AS
FROM read_ndjson(getenv('LOG'), columns = {
  ts: 'TIMESTAMP', level: 'VARCHAR', service: 'VARCHAR', error_class: 'VARCHAR', message: 'VARCHAR'
});

-- The triage job over the view "records": mask each message, count by template,
-- service and minute, and list the loudest templates.
CREATE TEMP TABLE by_minute AS
SELECT level, error_class, service,
       regexp_replace(message, '[\w./-]*[0-9/][\w./-]*', '<*>', 'g') AS template,
       time_bucket(INTERVAL 1 MINUTE, ts) AS minute,
       count(*) AS n
FROM records
GROUP BY ALL;

SELECT level, error_class, template, sum(n) AS records, min(minute) AS first, max(minute) AS last
FROM by_minute
GROUP BY ALL
ORDER BY records DESC
LIMIT 50;

-- The name and the definition of each table and view that the role may read.
SELECT c.oid::regclass::text,
	concat(
		'-- ' || obj_description(c.oid, 'pg_class') || E'\n',
		CASE WHEN c.relkind IN ('v', 'm') THEN 'VIEW ' ELSE 'TABLE ' END,
		c.oid::regclass::text, E' (\n  ', concat_ws(E'\n  ', columns.lines, constraints.lines), E'\n)'
	)
FROM pg_class c
JOIN pg_namespace n ON n.oid = c.relnamespace
CROSS JOIN LATERAL (
	SELECT string_agg(concat(
		quote_ident(a.attname), ' ', format_type(a.atttypid, a.atttypmod),
		(SELECT ' ENUM (' || string_agg(quote_literal(enumlabel), ', ' ORDER BY enumsortorder) || ')'
			FROM pg_enum WHERE enumtypid = a.atttypid),
		CASE WHEN a.attnotnull THEN ' NOT NULL' END,
		' -- ' || col_description(c.oid, a.attnum)
	), E'\n  ' ORDER BY a.attnum) AS lines
	FROM pg_attribute a
	WHERE a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
		AND has_column_privilege(c.oid, a.attnum, 'SELECT')
) columns
CROSS JOIN LATERAL (
	SELECT string_agg(pg_get_constraintdef(k.oid, true), E'\n  ' ORDER BY k.contype DESC, k.conname) AS lines
	FROM pg_constraint k
	WHERE k.conrelid = c.oid AND k.contype IN ('p', 'u', 'f', 'c')
) constraints
WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT c.relispartition
	AND n.nspname <> 'information_schema' AND n.nspname !~ '^pg_'
	AND has_schema_privilege(n.oid, 'USAGE') AND columns.lines IS NOT NULL
ORDER BY 1

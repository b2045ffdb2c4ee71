CREATE TABLE t(a INT PRIMARY KEY, b INT, c INT AS (a * 2 + b)) WITHOUT ROWID;
CREATE INDEX i ON t(abs(b), c) WHERE b IS NOT NULL;
INSERT INTO t(a, b) VALUES (1, -1), (2, NULL), (3, 1) ON CONFLICT DO UPDATE SET b = 0;
UPDATE t SET b = b - 1 WHERE (a, b) > (1, 0);
SELECT a, c FROM t WHERE abs(b) = 1 AND b < 5;
SELECT min(c), max(abs(b)) FROM t WHERE a IN (1, 3);

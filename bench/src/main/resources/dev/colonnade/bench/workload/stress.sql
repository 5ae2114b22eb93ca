-- _settings
SET spark.sql.shuffle.partitions=4;

-- _setup
CREATE TABLE big USING parquet AS SELECT id, id%4 AS g, md5(string(id)) AS k, sha2(string(id), 256) AS s FROM range(0,2000000,1,2);
CREATE TABLE fat USING parquet OPTIONS ('parquet.page.size.row.check.min' '1', 'parquet.block.size' '16777216') AS SELECT id, repeat(md5(string(id)), 32768) AS s FROM range(0,300,1,2);

-- high_card_agg
SELECT count(*), sum(c), sum(m) FROM (SELECT k, s, count(*) AS c, max(id) AS m FROM big GROUP BY k, s);

-- collect_list_many_groups
SELECT count(*), sum(size(l)) FROM (SELECT id%200000, collect_list(s) AS l FROM big GROUP BY 1);

-- collect_list_few_groups
SELECT g, size(collect_list(k)) FROM big GROUP BY g ORDER BY g;

-- big_sort
CREATE TABLE sorted USING parquet AS SELECT * FROM big ORDER BY s;
SELECT count(*), sum(id) FROM sorted;

-- shuffled_hash_join
SELECT /*+ SHUFFLE_HASH(b) */ count(*), sum(crc32(b.s)) FROM (SELECT /*+ REPARTITION(4, k) */ k FROM big) a JOIN big b ON a.k = b.k;

-- one_window_partition
SELECT sum(c), sum(crc32(s)), sum(r) FROM (SELECT s, count(*) OVER (PARTITION BY g DIV 4) AS c, row_number() OVER (PARTITION BY g DIV 4 ORDER BY id) AS r FROM big);

-- shuffle_10000
SET spark.sql.shuffle.partitions=10000;
SELECT count(*), sum(c) FROM (SELECT k, count(*) AS c FROM big GROUP BY k);
SET spark.sql.shuffle.partitions=4;

-- strings_1mb
SELECT count(*), sum(crc32(s)) FROM (SELECT /*+ REPARTITION(4, id) */ id, s FROM fat);

-- strings_1mb_sort
SELECT sum(r*id), sum(crc32(s)) FROM (SELECT id, s, row_number() OVER (PARTITION BY id%2 ORDER BY s) AS r FROM (SELECT id, repeat(k, 32768) AS s FROM big WHERE id < 300));

-- cache_bigger_than_memory
CACHE TABLE c OPTIONS ('storageLevel' 'OFF_HEAP') AS SELECT * FROM big;
SELECT count(*), sum(n) FROM (SELECT k, count(s) AS n FROM c GROUP BY k);
UNCACHE TABLE c;

/* Fills a database in memory, then indexes, joins, groups, updates and checks it. */
#include "sqlite3.h"
#include <stdio.h>

static const char script[] =
    "CREATE TABLE customer(id INTEGER PRIMARY KEY, name TEXT UNIQUE, spent INTEGER DEFAULT 0);"
    "CREATE TABLE sale(id INTEGER PRIMARY KEY, customer REFERENCES customer, amount, note);"
    "CREATE TRIGGER tally AFTER INSERT ON sale BEGIN"
    "  UPDATE customer SET spent = spent + new.amount WHERE id = new.customer; END;"
    "BEGIN;"
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2000)"
    "  INSERT INTO customer(id, name) SELECT i, printf('name-%05d', i * 7919 % 10007) FROM n;"
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 40000)"
    "  INSERT INTO sale SELECT i, 1 + i * 31 % 2000, i * i % 997,"
    "    json_object('day', date('2020-01-01', (i % 365) || ' days'), 'code', hex(i)) FROM n;"
    "COMMIT;"
    "CREATE INDEX by_customer ON sale(customer, amount);"
    "SELECT name, sum(amount), spent FROM sale JOIN customer ON customer.id = customer"
    "  GROUP BY name ORDER BY 2 DESC, 1 LIMIT 3;"
    "SELECT substr(note ->> 'day', 1, 7), count(*) FROM sale GROUP BY 1 ORDER BY 1 LIMIT 3;"
    "SELECT max(running) FROM (SELECT sum(amount) OVER"
    "  (PARTITION BY customer ORDER BY id ROWS 3 PRECEDING) AS running FROM sale);"
    "SELECT count(DISTINCT amount) FROM sale WHERE note LIKE '%-03-%';"
    "UPDATE sale SET amount = amount + 1 WHERE id % 3 = 0;"
    "DELETE FROM sale WHERE customer IN (SELECT id FROM customer WHERE name GLOB '*7');"
    "SELECT count(*), sum(amount) FROM sale;"
    "PRAGMA integrity_check;";

static int print_row(void *unused, int count, char **values, char **names) {
  (void)unused, (void)names;
  for (int i = 0; i < count; i++)
    printf("%s%c", values[i], i + 1 < count ? ' ' : '\n');
  return 0;
}

int main(void) {
  sqlite3 *database;
  if (sqlite3_open(":memory:", &database) ||
      sqlite3_exec(database, script, print_row, NULL, NULL)) {
    fprintf(stderr, "%s\n", sqlite3_errmsg(database));
    return 1;
  }
  return sqlite3_close(database);
}

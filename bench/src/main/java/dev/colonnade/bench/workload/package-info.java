/** What an engine is asked to run: named blocks of SQL. */
@NullMarked
package dev.colonnade.bench.workload;

import org.jspecify.annotations.NullMarked;

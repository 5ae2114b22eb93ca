/** Query results in a form that outlives their JVM, and their comparison. */
@NullMarked
package dev.colonnade.bench.answer;

import org.jspecify.annotations.NullMarked;

/** Writes Spark's operators and expressions as a Substrait plan for the engine. */
@NullMarked
package dev.colonnade.substrait;

import org.jspecify.annotations.NullMarked;

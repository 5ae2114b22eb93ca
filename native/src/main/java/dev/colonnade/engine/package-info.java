/**
 * The native engine's entry points, and what it calls back. A handle is a pointer that nothing
 * checks, so callers hold each one in an owner that does. Nothing here knows of Spark.
 */
@NullMarked
package dev.colonnade.engine;

import org.jspecify.annotations.NullMarked;

/** Charges native memory to Spark's pools, and gives each task its spill files. */
@NullMarked
package dev.colonnade.memory;

import org.jspecify.annotations.NullMarked;

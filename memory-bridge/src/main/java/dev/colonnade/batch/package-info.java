/** Handles to native batches, and their conversions to and from rows and Arrow vectors. */
@NullMarked
package dev.colonnade.batch;

import org.jspecify.annotations.NullMarked;

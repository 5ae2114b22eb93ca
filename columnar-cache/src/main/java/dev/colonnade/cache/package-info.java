/** Stores cached tables as encoded columns, on or off the heap. */
@NullMarked
package dev.colonnade.cache;

import org.jspecify.annotations.NullMarked;

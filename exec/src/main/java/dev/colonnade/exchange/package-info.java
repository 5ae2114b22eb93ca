/** The plan nodes that shuffle and broadcast native batches. */
@NullMarked
package dev.colonnade.exchange;

import org.jspecify.annotations.NullMarked;

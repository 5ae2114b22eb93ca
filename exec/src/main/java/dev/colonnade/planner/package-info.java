/** Decides which operators run natively, and says why the others don't. */
@NullMarked
package dev.colonnade.planner;

import org.jspecify.annotations.NullMarked;

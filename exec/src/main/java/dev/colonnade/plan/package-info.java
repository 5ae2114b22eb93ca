/** The nodes of a physical plan that run natively, and what runs them in a task. */
@NullMarked
package dev.colonnade.plan;

import org.jspecify.annotations.NullMarked;

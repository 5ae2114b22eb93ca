/** The compression libraries that Spark ships, called on native memory. */
@NullMarked
package dev.colonnade.codec;

import org.jspecify.annotations.NullMarked;

/** The columnar shuffle: its manager, writer and reader. */
@NullMarked
package dev.colonnade.shuffle;

import org.jspecify.annotations.NullMarked;

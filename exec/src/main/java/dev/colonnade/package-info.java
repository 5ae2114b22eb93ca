/** The plugin's entry points and settings. */
@NullMarked
package dev.colonnade;

import org.jspecify.annotations.NullMarked;

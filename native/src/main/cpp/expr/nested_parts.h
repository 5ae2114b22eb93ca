// Takes one level off a column of nested values, as Arrow lays them out. The parts share the
// column's bytes.
#pragma once

#include "vector/batch.h"

namespace colonnade {

// A column for each field, which is null wherever its struct is.
Batch FieldsOf(const Vector& structs, const Schema& fields, MemoryPool& pool);

// The elements of all the arrays, or with two `parts` the keys and values of all the maps. It may
// have any number of rows. `offsets` has where the first row's start, and gets where each row's
// end.
Batch ElementsOf(const Vector& collections, const Schema& parts, int32_t* offsets,
                 MemoryPool& pool);

}  // namespace colonnade

#pragma once

#include "cache/symbol_table.h"
#include "memory/memory_pool.h"

namespace colonnade::cache {

// A table that suits a sample of `text`, which is followed by kBufferPadding. The same text always
// gives the same table.
SymbolTable TrainSymbols(Bytes text, MemoryPool& pool);

}  // namespace colonnade::cache

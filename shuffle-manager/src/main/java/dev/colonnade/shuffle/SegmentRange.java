package dev.colonnade.shuffle;

/** What one task reads: some partitions of some map outputs. The ends are exclusive. */
record SegmentRange(
    int shuffleId, int startMapIndex, int endMapIndex, int startPartition, int endPartition) {}

package dev.colonnade.cache;

/**
 * What is known of a segment without reading its bytes.
 *
 * @param index its position in its partition
 * @param last whether it ends its partition. Even an empty partition has such a segment.
 * @param plainBytes the size that Spark's own serializer would report for its rows
 */
record SegmentLayout(
    int index,
    boolean last,
    int rowCount,
    int chunkCount,
    int directoryOffset,
    int statisticsOffset,
    long plainBytes) {}

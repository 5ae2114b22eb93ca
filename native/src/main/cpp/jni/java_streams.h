#pragma once

#include "host/byte_stream.h"
#include "jni/java.h"

namespace colonnade::jni {

// Reads a blocking java.nio.channels.ReadableByteChannel, which its Java owner closes.
class ChannelSource : public ByteSource {
 public:
  explicit ChannelSource(JavaObject channel)
      : channel_(std::move(channel)), read_(channel_.Method("read", "(Ljava/nio/ByteBuffer;)I")) {}

  size_t Read(MutableBytes out) override {
    size_t filled = 0;
    while (filled < out.size()) {
      const jint count = channel_.Call<jint>(read_, BorrowedByteBuffer(out.subspan(filled)).get());
      if (count < 0) break;
      filled += count;
    }
    return filled;
  }

 protected:
  const JavaObject& channel() const { return channel_; }

 private:
  JavaObject channel_;
  jmethodID read_;
};

// Writes to a blocking java.nio.channels.WritableByteChannel, which its Java owner closes.
class ChannelSink : public ByteSink {
 public:
  explicit ChannelSink(JavaObject channel)
      : channel_(std::move(channel)),
        write_(channel_.Method("write", "(Ljava/nio/ByteBuffer;)I")) {}

  void Write(Bytes bytes) override {
    while (!bytes.empty())
      bytes = bytes.subspan(channel_.Call<jint>(write_, BorrowedByteBuffer(bytes).get()));
  }

 private:
  JavaObject channel_;
  jmethodID write_;
};

}  // namespace colonnade::jni

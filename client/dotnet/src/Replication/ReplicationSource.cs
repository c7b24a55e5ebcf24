using System;
using Google.Protobuf;
using Sinew.V1;

namespace Sinew {
  /// <summary>
  /// One scene's poses on a game server, for its viewers' encoders. The scene's output needs the
  /// bones Moving or All. One thread at a time may use a source with its encoders.
  /// </summary>
  public sealed unsafe class ReplicationSource : IDisposable {
    readonly NativeHandle handle;
    readonly ByteBuffer tickBytes = new(), frameBytes = new();

    /// <summary>Joints arrive within `toleranceMetres`. 0 means 1 cm.</summary>
    public ReplicationSource(Scene description, double toleranceMetres = 0) {
      byte[] bytes = description.ToByteArray();
      IntPtr source;
      fixed(byte* data = bytes) {
        Native.Check(
            Native.sinew_source_create(data, (nuint)bytes.Length, toleranceMetres, &source));
      }
      handle = new NativeHandle(source, Native.sinew_source_destroy);
    }

    /// <summary>Give it every tick, in order, with its frame.</summary>
    public void Add(Tick tick, FrameView frame) => Add(tickBytes.Write(tick), frame.Bytes);

    public void Add(Tick tick, Frame frame) => Add(tickBytes.Write(tick), frameBytes.Write(frame));

    public void Add(ReadOnlySpan<byte> tick, ReadOnlySpan<byte> frame) {
      fixed(byte* tickData = tick, frameData = frame) {
        Native.Check(Native.sinew_source_add(handle, tickData, (nuint)tick.Length, frameData,
                                             (nuint)frame.Length));
      }
    }

    /// <summary>Make one for each viewer.</summary>
    public ReplicationEncoder CreateEncoder() {
      IntPtr encoder;
      Native.Check(Native.sinew_encoder_create(handle, &encoder));
      return new ReplicationEncoder(encoder);
    }

    public void Dispose() => handle.Dispose();
  }
}

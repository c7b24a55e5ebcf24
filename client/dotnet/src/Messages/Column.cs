using System;
using System.Buffers;
using System.Runtime.InteropServices;
using Google.Protobuf;

namespace Sinew {
  /// <summary>
  /// A block's column, with the type of its numbers. An array converts to one without a copy: the
  /// block then sends whatever the array holds at each step, and so does a clone of the block.
  /// </summary>
  public readonly struct Column<T>
      where T : unmanaged {
    readonly ByteString? bytes;

    internal Column(ByteString bytes) => this.bytes = bytes;

    public static implicit operator Column<T>(T[] values) => values.AsMemory();

    public static implicit operator Column<T>(Memory<T> values) =>
        new(UnsafeByteOperations.UnsafeWrap(new MemoryAsBytes(values).Memory));

    public ReadOnlySpan<T> Span {
      get {
        ReadOnlySpan<T> values = MemoryMarshal.Cast<byte, T>(Bytes.Span);
        if (MemoryMarshal.AsBytes(values).Length == Bytes.Length)
          return values;
        throw SinewException.Invalid(
            $"wrong-length: {Bytes.Length} bytes are no whole number of {typeof(T).Name}");
      }
    }

    public int Length => Span.Length;

    public T this[int index] => Span[index];

    public ReadOnlySpan<T>.Enumerator GetEnumerator() => Span.GetEnumerator();

    internal ByteString Bytes => bytes ?? ByteString.Empty;

    sealed class MemoryAsBytes : MemoryManager<byte> {
      readonly Memory<T> values;
      MemoryHandle pin;
      int pins;

      public MemoryAsBytes(Memory<T> values) => this.values = values;

      public override Span<byte> GetSpan() => MemoryMarshal.AsBytes(values.Span);

      public override unsafe MemoryHandle Pin(int elementIndex) {
        lock (this) {
          if (pins++ == 0)
            pin = values.Pin();
          return new MemoryHandle((byte*)pin.Pointer + elementIndex, default, this);
        }
      }

      public override void Unpin() {
        lock (this) {
          if (--pins == 0)
            pin.Dispose();
        }
      }

      protected override void Dispose(bool disposing) {}
    }
  }
}

// Answers are read where they lie, since parsing one into a generated message makes garbage of all
// its parts. An answer is copied once into an AnswerBuffer. A Wire is a stretch of that buffer, and
// a generated view, such as FrameView, is a Wire with a property for each field.
//
// Only the engine's own output is read like this. It writes each message whole and each list of
// numbers packed, so nothing here merges a field that comes in pieces.
using System;
using System.Runtime.InteropServices;

namespace Sinew {
  /// <summary>A message or one field's value, without its tag and its length.</summary>
  readonly struct Wire {
    /// <summary>In place of a field's number: the bytes are varints with no tags.</summary>
    public const int Packed = 0;

    const ulong Varint = 0, Fixed64 = 1, Delimited = 2;

    readonly AnswerBuffer? buffer;
    readonly int generation, start, length;

    public Wire(AnswerBuffer? buffer, int generation, int start, int length) {
      this.buffer = buffer;
      this.generation = generation;
      this.start = start;
      this.length = length;
    }

    /// <summary>False for an absent field, which reads as its default.</summary>
    public bool Exists => buffer != null;

    public ReadOnlySpan<byte> Bytes =>
        buffer == null ? default : buffer.Contents(generation).Slice(start, length);

    public Wire Field(int number) {
      int at = 0;
      return Next(number, ref at);
    }

    /// <summary>Finds that field from `at` on, and moves `at` past it.</summary>
    public Wire Next(int number, ref int at) {
      ReadOnlySpan<byte> bytes = Bytes;
      while (at < bytes.Length) {
        ulong tag = number == Packed ? Varint : ReadVarint(bytes, ref at);
        int size = (tag & 7) switch {
          Varint => 0,
          Fixed64 => 8,
          Delimited => (int)ReadVarint(bytes, ref at),
          _ => 4,
        };
        int first = at;
        at += size;
        if ((tag & 7) == Varint)
          ReadVarint(bytes, ref at);
        if ((int)(tag >> 3) == number)
          return new Wire(buffer, generation, start + first, at - first);
      }
      return default;
    }

    public ulong AsVarint() {
      int at = 0;
      return Exists ? ReadVarint(Bytes, ref at) : 0;
    }

    public T AsFixed<T>()
        where T : unmanaged {
      return Exists ? MemoryMarshal.Read<T>(Bytes) : default;
    }

    public ReadOnlySpan<T> AsSpan<T>()
        where T : unmanaged {
      return MemoryMarshal.Cast<byte, T>(Bytes);
    }

    public string AsString() => buffer?.Strings.Get(Bytes) ?? "";

    static ulong ReadVarint(ReadOnlySpan<byte> bytes, ref int at) {
      ulong value = 0;
      for (int shift = 0;; shift += 7) {
        value |= (ulong)(bytes[at] & 0x7F) << shift;
        if (bytes[at++] < 0x80)
          return value;
      }
    }
  }
}

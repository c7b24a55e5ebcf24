using System;
using System.Collections.Generic;
using System.Text;
using Google.Protobuf;

namespace Sinew {
  /// <summary>Bytes that are written over and over, in an array that only grows.</summary>
  sealed class ByteBuffer {
    byte[] array = Array.Empty<byte>();
    int length;

    public ReadOnlySpan<byte> Contents => array.AsSpan(0, length);

    public ReadOnlySpan<byte> Write(IMessage message) {
      if (message == null)
        throw new ArgumentNullException(nameof(message));
      message.WriteTo(Resize(message.CalculateSize()));
      return Contents;
    }

    /// <summary>For the caller to fill. The old contents may be lost.</summary>
    public Span<byte> Resize(int size) {
      // With room to spare, since the sizes of ticks and frames waver.
      if (size > array.Length)
        array = new byte[Math.Max(size, (int)Math.Min(1.5 * size, 2e9))];
      length = size;
      return array.AsSpan(0, size);
    }
  }

  /// <summary>Holds one answer at a time, and knows a view of an earlier one.</summary>
  sealed class AnswerBuffer {
    readonly ByteBuffer bytes = new();
    int generation;

    public StringPool Strings { get; } = new();

    /// <summary>Starts the next answer, for the caller to fill.</summary>
    public Span<byte> Start(int size) {
      ++generation;
      return bytes.Resize(size);
    }

    public Wire Slice(int start, int length) => new(this, generation, start, length);

    public ReadOnlySpan<byte> Contents(int wanted) {
      if (wanted == generation)
        return bytes.Contents;
      throw new InvalidOperationException(
          "stale-view: a later call has replaced this answer; to keep one, copy it first");
    }
  }

  /// <summary>Gives the same string for the same name, which most frames repeat.</summary>
  sealed class StringPool {
    const int MostBytes = 256, MostStrings = 4096;

    readonly Dictionary<int, (byte[] Bytes, string Text)> entries = new();

    public string Get(ReadOnlySpan<byte> bytes) {
      if (bytes.Length > MostBytes)
        return Encoding.UTF8.GetString(bytes);
      var hash = new HashCode();
      foreach (byte each in bytes) hash.Add(each);
      int key = hash.ToHashCode();
      // Several threads may read one frame.
      lock (entries) {
        if (entries.TryGetValue(key, out var entry) && bytes.SequenceEqual(entry.Bytes))
          return entry.Text;
        if (entries.Count == MostStrings)
          entries.Clear();
        string text = Encoding.UTF8.GetString(bytes);
        entries[key] = (bytes.ToArray(), text);
        return text;
      }
    }
  }
}

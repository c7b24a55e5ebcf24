using System;
using System.Numerics;
using System.Runtime.InteropServices;
using Sinew.V1;

namespace Sinew {
  /// <summary>Columns of rotations in any RotationFormat, with the engine's own bits.</summary>
  // Every step is cast to float, since a runtime may otherwise keep more precision, as Unity's Mono
  // does.
  public static class RotationPacking {
    /// <summary>The size of one rotation.</summary>
    public static int BytesOf(RotationFormat format) {
      return format switch {
        RotationFormat.Float32 => 16,
        RotationFormat.SmallestThree32 => 4,
        RotationFormat.SmallestThree48 => 6,
        _ => throw SinewException.Invalid($"unknown-enum: format: {format} is no RotationFormat"),
      };
    }

    /// <summary>Fills `column`, which has BytesOf(format) for each unit rotation.</summary>
    public static void Pack(ReadOnlySpan<Quaternion> rotations, RotationFormat format,
                            Span<byte> column) {
      int size = CheckLengths(rotations.Length, format, column.Length);
      if (format == RotationFormat.Float32) {
        MemoryMarshal.AsBytes(rotations).CopyTo(column);
        return;
      }
      var grid = new Grid(size);
      for (int row = 0; row < rotations.Length; ++row) {
        // Any packed bytes are some rotation, so the engine could not tell.
        if (!(Math.Abs(rotations[row].LengthSquared() - 1) < 0.01)) {
          throw SinewException.Invalid(
              $"out-of-range: rotations[{row}]: its length is not 1; normalise it to pack it");
        }
        ulong packed = grid.Pack(MemoryMarshal.Cast<Quaternion, float>(rotations.Slice(row, 1)));
        for (int i = 0; i < size; ++i) column[row * size + i] = (byte)(packed >> 8 * i);
      }
    }

    /// <summary>Fills `rotations`, which has one for each BytesOf(format) of `column`.</summary>
    public static void Unpack(ReadOnlySpan<byte> column, RotationFormat format,
                              Span<Quaternion> rotations) {
      int size = CheckLengths(rotations.Length, format, column.Length);
      if (format == RotationFormat.Float32) {
        column.CopyTo(MemoryMarshal.AsBytes(rotations));
        return;
      }
      var grid = new Grid(size);
      for (int row = 0; row < rotations.Length; ++row) {
        ulong packed = 0;
        for (int i = 0; i < size; ++i) packed |= (ulong)column[row * size + i] << 8 * i;
        grid.Unpack(packed, MemoryMarshal.Cast<Quaternion, float>(rotations.Slice(row, 1)));
      }
    }

    /// <summary>Keeps packed bytes from being read as floats.</summary>
    internal static T Unpacked<T>(T column, RotationFormat format) {
      if (format == RotationFormat.Float32)
        return column;
      throw SinewException.Invalid(
          $"wrong-type: rotations: they are packed as {format}; use RotationPacking.Unpack");
    }

    static int CheckLengths(int rotations, RotationFormat format, int bytes) {
      long needed = (long)rotations * BytesOf(format);
      if (needed == bytes)
        return BytesOf(format);
      throw SinewException.Invalid(
          $"wrong-length: column: it has {bytes} bytes, and {rotations} rotations take {needed}");
    }

    // The values that each of the three smallest components can have.
    readonly struct Grid {
      readonly int bits, middle;
      readonly float stepsInOne;

      public Grid(int bytes) {
        bits = (8 * bytes - 2) / 3;
        middle = (1 << (bits - 1)) - 1;
        stepsInOne = (float)(Math.Sqrt(2) * middle);
      }

      public ulong Pack(ReadOnlySpan<float> parts) {
        int largest = 0;
        for (int i = 1; i < 4; ++i) {
          if (Math.Abs(parts[i]) > Math.Abs(parts[largest]))
            largest = i;
        }
        float scale = parts[largest] < 0 ? -stepsInOne : stepsInOne;
        ulong packed = (ulong)largest;
        for (int i = 3; i >= 0; --i) {
          if (i == largest)
            continue;
          int steps = (int)Math.Round((float)(parts[i] * scale), MidpointRounding.ToEven);
          packed = packed << bits | (uint)(Math.Clamp(steps, -middle, middle) + middle);
        }
        return packed;
      }

      public void Unpack(ulong packed, Span<float> parts) {
        int largest = (int)(packed >> 3 * bits) & 3;
        float step = (float)(1 / stepsInOne), square = 0;
        for (int i = 0; i < 4; ++i) {
          if (i == largest)
            continue;
          parts[i] = (float)((((int)packed & ((1 << bits) - 1)) - middle) * step);
          square = (float)(square + (float)(parts[i] * parts[i]));
          packed >>= bits;
        }
        parts[largest] = (float)Math.Sqrt(Math.Max((float)(1 - square), 0));
      }
    }
  }
}

using System;
using System.Runtime.InteropServices;

namespace Google.Protobuf {
  // What Google.Protobuf calls in System.Runtime.CompilerServices.Unsafe, which Unity lacks.
  static unsafe class Unsafe {
    public static T ReadUnaligned<T>(ref byte source)
        where T : unmanaged {
      return MemoryMarshal.Read<T>(MemoryMarshal.CreateReadOnlySpan(ref source, sizeof(T)));
    }

    public static void WriteUnaligned(ref byte destination, float value) {
      MemoryMarshal.Write(MemoryMarshal.CreateSpan(ref destination, sizeof(float)), ref value);
    }

    public static ref TTo As<TFrom, TTo>(ref TFrom source)
        where TFrom : struct
        where TTo : struct {
      return ref MemoryMarshal.Cast<TFrom, TTo>(MemoryMarshal.CreateSpan(ref source, 1))[0];
    }

    public static ref T Add<T>(ref T source, int count) {
      return ref MemoryMarshal.CreateSpan(ref source, count + 1)[count];
    }

    public static ref byte AddByteOffset(ref byte source, IntPtr bytes) {
      return ref Add(ref source, (int)bytes);
    }

    public static ref char AddByteOffset(ref char source, IntPtr bytes) {
      return ref Add(ref source, (int)bytes / sizeof(char));
    }
  }
}

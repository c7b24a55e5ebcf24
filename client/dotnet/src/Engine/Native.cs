// The functions of sinew.h. Every argument is a number, a pointer or a handle, so nothing is
// marshalled, and IL2CPP needs no reflection.
using System;
using System.Runtime.InteropServices;

namespace Sinew {
  /// <summary>Owns one object of the library. It cannot be freed during a call.</summary>
  sealed class NativeHandle : SafeHandle {
    readonly Action<IntPtr> destroy;

    public NativeHandle(IntPtr pointer, Action<IntPtr> destroy) : base(IntPtr.Zero, true) {
      this.destroy = destroy;
      SetHandle(pointer);
    }

    public override bool IsInvalid => handle == IntPtr.Zero;

    protected override bool ReleaseHandle() {
      destroy(handle);
      return true;
    }
  }

  static unsafe partial class Native {
    const string Library = "sinew";

    public struct Bytes {
      public byte* Data;
      public nuint Size;

      // Answers are always copied, so that no span can outlive the memory of `owner`.
      public ReadOnlySpan<byte> CopyTo(ByteBuffer buffer, NativeHandle owner) {
        new ReadOnlySpan<byte>(Data, (int)Size).CopyTo(buffer.Resize((int)Size));
        GC.KeepAlive(owner);
        return buffer.Contents;
      }

      public Wire CopyTo(AnswerBuffer buffer, NativeHandle owner) {
        new ReadOnlySpan<byte>(Data, (int)Size).CopyTo(buffer.Start((int)Size));
        GC.KeepAlive(owner);
        return buffer.Slice(0, (int)Size);
      }

      public byte[] ToArray(NativeHandle owner) {
        byte[] copy = new ReadOnlySpan<byte>(Data, (int)Size).ToArray();
        GC.KeepAlive(owner);
        return copy;
      }
    }

    public struct Setting {
      public IntPtr Name;
      public ulong Value;
    }

    public static void Check(StatusCode status) {
      if (status != StatusCode.Ok)
        throw new SinewException(status, Marshal.PtrToStringUTF8(sinew_last_error()));
    }

    [DllImport(Library)]
    public static extern IntPtr sinew_version();
    [DllImport(Library)]
    public static extern IntPtr sinew_last_error();

    [DllImport(Library)]
    public static extern StatusCode sinew_scene_create(byte* description, nuint size,
                                                       Setting* settings, nuint settingCount,
                                                       IntPtr* scene);
    [DllImport(Library)]
    public static extern StatusCode sinew_scene_restore(byte* snapshot, nuint size,
                                                        Setting* settings, nuint settingCount,
                                                        IntPtr* scene);
    [DllImport(Library)]
    public static extern void sinew_scene_destroy(IntPtr scene);
    [DllImport(Library)]
    public static extern StatusCode sinew_scene_step(NativeHandle scene, byte* tick, nuint size,
                                                     Bytes* frame);
    [DllImport(Library)]
    public static extern StatusCode sinew_scene_inspect(NativeHandle scene, byte* request,
                                                        nuint size, Bytes* frame);
    [DllImport(Library)]
    public static extern StatusCode sinew_scene_raycast(NativeHandle scene, byte* request,
                                                        nuint size, Bytes* response);
    [DllImport(Library)]
    public static extern StatusCode sinew_scene_snapshot(NativeHandle scene, Bytes* snapshot);

    [DllImport(Library)]
    public static extern StatusCode sinew_checkpoint_create(IntPtr* checkpoint);
    [DllImport(Library)]
    public static extern void sinew_checkpoint_destroy(IntPtr checkpoint);
    [DllImport(Library)]
    public static extern StatusCode sinew_scene_save(NativeHandle scene, NativeHandle checkpoint);
    [DllImport(Library)]
    public static extern StatusCode sinew_scene_roll_back(NativeHandle scene,
                                                          NativeHandle checkpoint);
  }
}

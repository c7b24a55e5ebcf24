// libsinew through P/Invoke. Copy this file into your project. Messages are binary protobuf.
using System;
using System.Runtime.InteropServices;

namespace Sinew {

  public sealed class SinewException : Exception {
    // The gRPC status code that a server would give.
    public int Status { get; }

    internal SinewException(int status, string message) : base(message) {
      Status = status;
    }
  }

  // "threads", or a limit such as "bones".
  [StructLayout(LayoutKind.Sequential)]
  public struct Setting {
    [MarshalAs(UnmanagedType.LPStr)]
    public string Name;
    public ulong Value;
  }

  // One thread at a time may use it.
  public sealed class EmbeddedScene : SafeHandle {
    EmbeddedScene() : base(IntPtr.Zero, ownsHandle: true) {}

    public static string Version => Marshal.PtrToStringUTF8(Native.sinew_version());

    public static EmbeddedScene Create(byte[] description, params Setting[] settings) {
      Native.Check(Native.sinew_scene_create(description, Native.Size(description), settings,
                                             Native.Size(settings), out EmbeddedScene scene));
      return scene;
    }

    public static EmbeddedScene Restore(byte[] snapshot, params Setting[] settings) {
      Native.Check(Native.sinew_scene_restore(snapshot, Native.Size(snapshot), settings,
                                              Native.Size(settings), out EmbeddedScene scene));
      return scene;
    }

    // From a Tick to its Frame.
    public byte[] Step(byte[] tick) {
      Native.Check(Native.sinew_scene_step(this, tick, Native.Size(tick), out Native.Bytes frame));
      return Copy(frame);
    }

    // From an InspectSceneRequest to a Frame.
    public byte[] Inspect(byte[] request) {
      Native.Check(
          Native.sinew_scene_inspect(this, request, Native.Size(request), out Native.Bytes frame));
      return Copy(frame);
    }

    // From a RaycastRequest to a RaycastResponse.
    public byte[] Raycast(byte[] request) {
      Native.Check(Native.sinew_scene_raycast(this, request, Native.Size(request),
                                              out Native.Bytes response));
      return Copy(response);
    }

    public byte[] Snapshot() {
      Native.Check(Native.sinew_scene_snapshot(this, out Native.Bytes snapshot));
      return Copy(snapshot);
    }

    public void Save(Checkpoint checkpoint) {
      Native.Check(Native.sinew_scene_save(this, checkpoint));
    }

    public void RollBack(Checkpoint checkpoint) {
      Native.Check(Native.sinew_scene_roll_back(this, checkpoint));
    }

    public override bool IsInvalid => handle == IntPtr.Zero;

    protected override bool ReleaseHandle() {
      Native.sinew_scene_destroy(handle);
      return true;
    }

    byte[] Copy(Native.Bytes answer) {
      byte[] copy = new byte[(int)answer.Size];
      Marshal.Copy(answer.Data, copy, 0, copy.Length);
      GC.KeepAlive(this);  // The bytes are the scene's.
      return copy;
    }
  }

  public sealed class Checkpoint : SafeHandle {
    public Checkpoint() : base(IntPtr.Zero, ownsHandle: true) {
      Native.Check(Native.sinew_checkpoint_create(out handle));
    }

    public override bool IsInvalid => handle == IntPtr.Zero;

    protected override bool ReleaseHandle() {
      Native.sinew_checkpoint_destroy(handle);
      return true;
    }
  }

  static class Native {
    const string Library = "sinew";

    [StructLayout(LayoutKind.Sequential)]
    public struct Bytes {
      public IntPtr Data;
      public UIntPtr Size;
    }

    public static UIntPtr Size(Array array) => (UIntPtr)array.Length;

    public static void Check(int status) {
      if (status != 0)
        throw new SinewException(status, Marshal.PtrToStringUTF8(sinew_last_error()));
    }

    [DllImport(Library)]
    public static extern IntPtr sinew_version();
    [DllImport(Library)]
    static extern IntPtr sinew_last_error();
    [DllImport(Library)]
    public static extern int sinew_scene_create(byte[] description, UIntPtr size,
                                                Setting[] settings, UIntPtr settingCount,
                                                out EmbeddedScene scene);
    [DllImport(Library)]
    public static extern int sinew_scene_restore(byte[] snapshot, UIntPtr size, Setting[] settings,
                                                 UIntPtr settingCount, out EmbeddedScene scene);
    [DllImport(Library)]
    public static extern void sinew_scene_destroy(IntPtr scene);
    [DllImport(Library)]
    public static extern int sinew_scene_step(EmbeddedScene scene, byte[] tick, UIntPtr size,
                                              out Bytes frame);
    [DllImport(Library)]
    public static extern int sinew_scene_inspect(EmbeddedScene scene, byte[] request, UIntPtr size,
                                                 out Bytes frame);
    [DllImport(Library)]
    public static extern int sinew_scene_raycast(EmbeddedScene scene, byte[] request, UIntPtr size,
                                                 out Bytes response);
    [DllImport(Library)]
    public static extern int sinew_scene_snapshot(EmbeddedScene scene, out Bytes snapshot);
    [DllImport(Library)]
    public static extern int sinew_checkpoint_create(out IntPtr checkpoint);
    [DllImport(Library)]
    public static extern void sinew_checkpoint_destroy(IntPtr checkpoint);
    [DllImport(Library)]
    public static extern int sinew_scene_save(EmbeddedScene scene, Checkpoint checkpoint);
    [DllImport(Library)]
    public static extern int sinew_scene_roll_back(EmbeddedScene scene, Checkpoint checkpoint);
  }

}

using System;
using System.Runtime.InteropServices;
using Google.Protobuf;
using Sinew.V1;

namespace Sinew {
  /// <summary>"threads", which is 1 by default, or a limit such as "bones".</summary>
  public struct Setting {
    public string Name;
    public ulong Value;

    public Setting(string name, ulong value) => (Name, Value) = (name, value);
  }

  /// <summary>
  /// A scene in this process, which gives the server's own bits. One thread at a time may use it.
  /// A view that it returns lasts until its next call of the same method. Once the sizes of ticks
  /// and frames have settled, Step, Inspect, Raycast, Save and RollBack make no garbage.
  /// </summary>
  public sealed unsafe class EmbeddedScene : IDisposable {
    readonly NativeHandle handle;
    readonly ByteBuffer request = new();
    readonly AnswerBuffer frame = new(), inspection = new(), rays = new();

    EmbeddedScene(IntPtr scene) => handle = new NativeHandle(scene, Native.sinew_scene_destroy);

    /// <summary>The engine's, such as "0.2.0". Equal versions give equal bits.</summary>
    public static string Version => Marshal.PtrToStringUTF8(Native.sinew_version());

    public static EmbeddedScene Create(Scene description, params Setting[] settings) =>
        Create(description.ToByteArray(), settings);

    /// <summary>From a Scene as binary protobuf.</summary>
    public static EmbeddedScene Create(ReadOnlySpan<byte> description, params Setting[] settings) =>
        Start(Native.sinew_scene_create, description, settings);

    /// <summary>From a snapshot of any scene, embedded or on a server.</summary>
    public static EmbeddedScene Restore(ReadOnlySpan<byte> snapshot, params Setting[] settings) =>
        Start(Native.sinew_scene_restore, snapshot, settings);

    /// <summary>Applies a tick. Bad contents are problems in the frame, not exceptions.</summary>
    public FrameView Step(Tick tick) => Step(request.Write(tick));

    /// <summary>Applies a Tick that is binary protobuf already.</summary>
    public FrameView Step(ReadOnlySpan<byte> tick) {
      Native.Bytes answer;
      fixed(byte* data = tick) {
        Native.Check(Native.sinew_scene_step(handle, data, (nuint)tick.Length, &answer));
      }
      return new FrameView(answer.CopyTo(frame, handle));
    }

    /// <summary>The last tick's results, in any output. It changes nothing.</summary>
    public FrameView Inspect(InspectSceneRequest question) {
      ReadOnlySpan<byte> bytes = request.Write(question);
      Native.Bytes answer;
      fixed(byte* data = bytes) {
        Native.Check(Native.sinew_scene_inspect(handle, data, (nuint)bytes.Length, &answer));
      }
      return new FrameView(answer.CopyTo(inspection, handle));
    }

    /// <summary>Casts rays at the hitboxes, now or in the past. It changes nothing.</summary>
    public RaycastResponseView Raycast(RaycastRequest question) {
      ReadOnlySpan<byte> bytes = request.Write(question);
      Native.Bytes answer;
      fixed(byte* data = bytes) {
        Native.Check(Native.sinew_scene_raycast(handle, data, (nuint)bytes.Length, &answer));
      }
      return new RaycastResponseView(answer.CopyTo(rays, handle));
    }

    /// <summary>The whole scene, for any process, CPU or later version.</summary>
    public byte[] Snapshot() {
      Native.Bytes answer;
      Native.Check(Native.sinew_scene_snapshot(handle, &answer));
      return answer.ToArray(handle);
    }

    /// <summary>Copies the scene, far more cheaply than a snapshot does.</summary>
    public void Save(Checkpoint checkpoint) {
      Native.Check(Native.sinew_scene_save(handle, checkpoint.Handle));
    }

    /// <summary>Makes the scene what it was when it last saved there, tick number too.</summary>
    public void RollBack(Checkpoint checkpoint) {
      Native.Check(Native.sinew_scene_roll_back(handle, checkpoint.Handle));
    }

    public void Dispose() => handle.Dispose();

    delegate StatusCode Starter(byte* bytes, nuint size, Native.Setting* settings, nuint count,
                                IntPtr* scene);

    static EmbeddedScene Start(Starter start, ReadOnlySpan<byte> bytes, Setting[] settings) {
      var given = new Native.Setting[settings.Length];
      try {
        for (int i = 0; i < settings.Length; ++i) {
          given[i].Name = Marshal.StringToCoTaskMemUTF8(settings[i].Name);
          given[i].Value = settings[i].Value;
        }
        IntPtr scene;
        fixed(byte* data = bytes) fixed(Native.Setting* first = given) {
          Native.Check(start(data, (nuint)bytes.Length, first, (nuint)given.Length, &scene));
        }
        return new EmbeddedScene(scene);
      } finally {
        foreach (Native.Setting setting in given) Marshal.FreeCoTaskMem(setting.Name);
      }
    }
  }

  /// <summary>A scene as it once was. Keep it: saving into it again reuses its memory.</summary>
  public sealed class Checkpoint : IDisposable {
    public unsafe Checkpoint() {
      IntPtr checkpoint;
      Native.Check(Native.sinew_checkpoint_create(&checkpoint));
      Handle = new NativeHandle(checkpoint, Native.sinew_checkpoint_destroy);
    }

    internal NativeHandle Handle { get; }

    public void Dispose() => Handle.Dispose();
  }
}

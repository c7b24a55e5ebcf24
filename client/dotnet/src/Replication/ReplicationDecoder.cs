using System;
using System.Collections.Generic;
using System.Numerics;
using Sinew.V1;

namespace Sinew {
  /// <summary>
  /// Turns one encoder's packets into smooth poses, on a player's machine. Packets may be lost,
  /// late, doubled or out of order. Times are seconds on any steady clock of the player's.
  /// </summary>
  public sealed unsafe class ReplicationDecoder : IDisposable {
    readonly NativeHandle handle;
    readonly ByteBuffer acknowledgement = new();
    readonly AnswerBuffer bones = new();
    ReplicatedPose[] poses = Array.Empty<ReplicatedPose>();

    /// <summary>It draws `delaySeconds` behind the packets. 0 means 2.5 packets' time.</summary>
    public ReplicationDecoder(ReadOnlySpan<byte> setup, double delaySeconds = 0) {
      IntPtr decoder;
      fixed(byte* data = setup) {
        Native.Check(
            Native.sinew_decoder_create(data, (nuint)setup.Length, delaySeconds, &decoder));
      }
      handle = new NativeHandle(decoder, Native.sinew_decoder_destroy);
      Skeletons = ReplicationSetup.Parser.ParseFrom(setup).Skeletons;
    }

    /// <summary>Each rig's name and bones.</summary>
    public IReadOnlyList<ReplicationSetup.Types.Skeleton> Skeletons { get; private set; }

    /// <summary>Why the last packet was refused, or "".</summary>
    public string Refusal { get; private set; } = "";

    /// <summary>Takes another setup of the same encoder.</summary>
    public void Update(ReadOnlySpan<byte> setup) {
      fixed(byte* data = setup) {
        Native.Check(Native.sinew_decoder_update(handle, data, (nuint)setup.Length));
      }
      // A stream's list only grows, so a shorter one is from an earlier setup.
      var skeletons = ReplicationSetup.Parser.ParseFrom(setup).Skeletons;
      if (skeletons.Count > Skeletons.Count)
        Skeletons = skeletons;
    }

    /// <summary>False if the packet is refused, which changes nothing.</summary>
    public bool Receive(ReadOnlySpan<byte> packet, double nowSeconds) {
      fixed(byte* data = packet) {
        Refusal = Native.RefusalOf(
            Native.sinew_decoder_receive(handle, data, (nuint)packet.Length, nowSeconds));
      }
      return Refusal == "";
    }

    /// <summary>For the encoder. It lasts until the next call.</summary>
    public ReadOnlySpan<byte> Acknowledgement() {
      Native.Bytes answer;
      Native.Check(Native.sinew_decoder_acknowledgement(handle, &answer));
      return answer.CopyTo(acknowledgement, handle);
    }

    /// <summary>What to draw now. It lasts until the next Sample or SampleAt.</summary>
    public ReplicatedView Sample(double nowSeconds) {
      Native.View view;
      Native.Check(Native.sinew_decoder_sample(handle, nowSeconds, &view));
      return Copy(view);
    }

    /// <summary>A moment of the last second. It moves no clock.</summary>
    public ReplicatedView SampleAt(ulong tick, double fraction = 0) {
      Native.View view;
      Native.Check(Native.sinew_decoder_sample_at(handle, tick, fraction, &view));
      return Copy(view);
    }

    public void Dispose() => handle.Dispose();

    ReplicatedView Copy(Native.View view) {
      int count = (int)view.PoseCount, boneCount = 0;
      for (int i = 0; i < count; ++i) boneCount += (int)view.Poses[i].BoneCount;
      if (count > poses.Length)
        poses = new ReplicatedPose[2 * count];
      Span<byte> all = bones.Start(checked(boneCount * (sizeof(Quaternion) + 2 * sizeof(Vector3))));
      for (int i = 0, at = 0; i < count; ++i) {
        ref Native.Pose pose = ref view.Poses[i];
        int length = (int)pose.BoneCount;
        poses[i] = new ReplicatedPose(pose, Skeletons[(int)pose.Skeleton].Rig,
                                      Append(pose.Rotations, length, all, ref at),
                                      Append(pose.Translations, length, all, ref at),
                                      Append(pose.Scales, length, all, ref at));
      }
      GC.KeepAlive(handle);
      return new ReplicatedView(view, bones.Slice(0, 0), poses);
    }

    Wire Append<T>(T* values, int count, Span<byte> all, ref int at)
        where T : unmanaged {
      var bytes = new ReadOnlySpan<byte>(values, count * sizeof(T));
      bytes.CopyTo(all[at..]);
      at += bytes.Length;
      return bones.Slice(at - bytes.Length, bytes.Length);
    }
  }
}

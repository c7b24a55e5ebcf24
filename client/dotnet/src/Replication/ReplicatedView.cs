using System;
using System.Numerics;

namespace Sinew {
  /// <summary>The characters that a viewer sees at one moment.</summary>
  public readonly struct ReplicatedView {
    readonly Wire sample;
    readonly ReplicatedPose[] poses;
    readonly int count;

    internal ReplicatedView(in Native.View view, Wire sample, ReplicatedPose[] poses) {
      (Tick, Fraction, count) = (view.Tick, view.Fraction, (int)view.PoseCount);
      (this.sample, this.poses) = (sample, poses);
    }

    /// <summary>With Fraction, the moment for a Ray. 0 before the first packet.</summary>
    public ulong Tick { get; }
    public double Fraction { get; }

    /// <summary>By rising id. A session that is absent has despawned, or is hidden.</summary>
    public ReadOnlySpan<ReplicatedPose> Poses {
      get {
        _ = sample.Bytes;  // Throws if a later sample has taken the array.
        return poses.AsSpan(0, count);
      }
    }
  }

  /// <summary>One character. Its spans have every bone of its rig, in its parent's space.</summary>
  public readonly struct ReplicatedPose {
    readonly Wire rotations, translations, scales;

    internal ReplicatedPose(in Native.Pose pose, string rig, Wire rotations, Wire translations,
                            Wire scales) {
      (Id, Rig, Skeleton, Jumped) = (pose.Id, rig, (int)pose.Skeleton, pose.Jumped != 0);
      (Tick, Fraction) = (pose.Tick, pose.Fraction);
      (RootPosition, RootRotation, RootScale) =
          (pose.RootPosition, pose.RootRotation, pose.RootScale);
      (this.rotations, this.translations, this.scales) = (rotations, translations, scales);
    }

    public ulong Id { get; }
    public string Rig { get; }
    /// <summary>An index into ReplicationDecoder.Skeletons.</summary>
    public int Skeleton { get; }
    /// <summary>It appeared or teleported since the last sample.</summary>
    public bool Jumped { get; }

    /// <summary>With Fraction, its moment: the view's, unless it is sent less often.</summary>
    public ulong Tick { get; }
    public double Fraction { get; }

    public Double3 RootPosition { get; }
    public Quaternion RootRotation { get; }
    public Vector3 RootScale { get; }

    public ReadOnlySpan<Quaternion> Rotations => rotations.AsSpan<Quaternion>();
    public ReadOnlySpan<Vector3> Translations => translations.AsSpan<Vector3>();
    public ReadOnlySpan<Vector3> Scales => scales.AsSpan<Vector3>();
  }
}

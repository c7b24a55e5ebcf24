using System;
using System.Numerics;

namespace Sinew {
  /// <summary>A position in the world, where a float is too coarse far from the origin.</summary>
  public struct Double3 : IEquatable<Double3> {
    public double X, Y, Z;

    public Double3(double x, double y, double z) => (X, Y, Z) = (x, y, z);

    public static implicit operator Double3(Vector3 v) => new(v.X, v.Y, v.Z);
    public static explicit operator Vector3(Double3 v) => new((float)v.X, (float)v.Y, (float)v.Z);
    public static Double3 operator +(Double3 a, Double3 b) => new(a.X + b.X, a.Y + b.Y, a.Z + b.Z);
    public static Double3 operator -(Double3 a, Double3 b) => new(a.X - b.X, a.Y - b.Y, a.Z - b.Z);

    public readonly bool Equals(Double3 other) => (X, Y, Z).Equals((other.X, other.Y, other.Z));
    public override readonly bool Equals(object? other) => other is Double3 v && Equals(v);
    public override readonly int GetHashCode() => HashCode.Combine(X, Y, Z);
    public override readonly string ToString() => FormattableString.Invariant($"({X}, {Y}, {Z})");
  }
}

namespace Sinew.V1 {
  partial class Vec3 {
    public Vec3(double x, double y, double z) => Set(new Double3(x, y, z));

    public void Set(Double3 value) => (X, Y, Z) = (value.X, value.Y, value.Z);

    public Double3 ToDouble3() => new(X, Y, Z);
  }

  partial class Quat {
    public Quat(float x, float y, float z, float w) => Set(new Quaternion(x, y, z, w));

    public void Set(Quaternion value) => (X, Y, Z, W) = (value.X, value.Y, value.Z, value.W);

    /// <summary>All zeros is the identity, as it is to the engine.</summary>
    public Quaternion ToQuaternion() => OrIdentity(new Quaternion(X, Y, Z, W));

    internal static Quaternion OrIdentity(Quaternion q) => q == default ? Quaternion.Identity : q;
  }

  partial struct Vec3View {
    public Double3 ToDouble3() => new(X, Y, Z);
  }

  partial struct QuatView {
    /// <summary>An absent rotation is the identity.</summary>
    public Quaternion ToQuaternion() => Quat.OrIdentity(new Quaternion(X, Y, Z, W));
  }
}

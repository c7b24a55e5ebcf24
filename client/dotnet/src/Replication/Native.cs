// The functions of sinew.h for replication.
using System;
using System.Numerics;
using System.Runtime.InteropServices;

namespace Sinew {
  static unsafe partial class Native {
#pragma warning disable CS0649  // The library fills these.
    public struct Pose {
      public ulong Id;
      public ulong Tick;
      public double Fraction;
      public Double3 RootPosition;
      public Quaternion RootRotation;
      public Vector3 RootScale;
      public uint Skeleton;
      public uint BoneCount;
      public uint Jumped;
      public byte* Rig;
      public Quaternion* Rotations;
      public Vector3* Translations;
      public Vector3* Scales;
    }

    public struct View {
      public ulong Tick;
      public double Fraction;
      public Pose* Poses;
      public nuint PoseCount;
    }
#pragma warning restore CS0649

    /// <summary>For bytes from a stranger: why they were refused, or "".</summary>
    public static string RefusalOf(StatusCode status) {
      if (status == StatusCode.InvalidArgument)
        return Marshal.PtrToStringUTF8(sinew_last_error());
      Check(status);
      return "";
    }

    [DllImport(Library)]
    public static extern StatusCode sinew_source_create(byte* scene, nuint size,
                                                        double toleranceMetres, IntPtr* source);
    [DllImport(Library)]
    public static extern void sinew_source_destroy(IntPtr source);
    [DllImport(Library)]
    public static extern StatusCode sinew_source_add(NativeHandle source, byte* tick,
                                                     nuint tickSize, byte* frame, nuint frameSize);

    [DllImport(Library)]
    public static extern StatusCode sinew_encoder_create(NativeHandle source, IntPtr* encoder);
    [DllImport(Library)]
    public static extern void sinew_encoder_destroy(IntPtr encoder);
    [DllImport(Library)]
    public static extern StatusCode sinew_encoder_setup(NativeHandle encoder, Bytes* setup);
    [DllImport(Library)]
    public static extern StatusCode sinew_encoder_place(NativeHandle encoder, double x, double y,
                                                        double z, double detailDistance);
    [DllImport(Library)]
    public static extern StatusCode sinew_encoder_show_only(NativeHandle encoder, ulong* sessions,
                                                            nuint count);
    [DllImport(Library)]
    public static extern StatusCode sinew_encoder_show_all_but(NativeHandle encoder,
                                                               ulong* sessions, nuint count);
    [DllImport(Library)]
    public static extern StatusCode sinew_encoder_encode(NativeHandle encoder, nuint maxBytes,
                                                         Bytes* packet);
    [DllImport(Library)]
    public static extern StatusCode sinew_encoder_acknowledge(NativeHandle encoder,
                                                              byte* acknowledgement, nuint size);

    [DllImport(Library)]
    public static extern StatusCode sinew_decoder_create(byte* setup, nuint size,
                                                         double delaySeconds, IntPtr* decoder);
    [DllImport(Library)]
    public static extern void sinew_decoder_destroy(IntPtr decoder);
    [DllImport(Library)]
    public static extern StatusCode sinew_decoder_update(NativeHandle decoder, byte* setup,
                                                         nuint size);
    [DllImport(Library)]
    public static extern StatusCode sinew_decoder_receive(NativeHandle decoder, byte* packet,
                                                          nuint size, double nowSeconds);
    [DllImport(Library)]
    public static extern StatusCode sinew_decoder_acknowledgement(NativeHandle decoder,
                                                                  Bytes* acknowledgement);
    [DllImport(Library)]
    public static extern StatusCode sinew_decoder_sample(NativeHandle decoder, double nowSeconds,
                                                         View* view);
    [DllImport(Library)]
    public static extern StatusCode sinew_decoder_sample_at(NativeHandle decoder, ulong tick,
                                                            double fraction, View* view);
  }
}

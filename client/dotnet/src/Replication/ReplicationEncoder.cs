using System;

namespace Sinew {
  /// <summary>Turns a source's frames into one viewer's packets.</summary>
  public sealed unsafe class ReplicationEncoder : IDisposable {
    readonly NativeHandle handle;
    readonly ByteBuffer packet = new();

    internal ReplicationEncoder(IntPtr encoder) {
      handle = new NativeHandle(encoder, Native.sinew_encoder_destroy);
    }

    /// <summary>Why the last acknowledgement was refused, or "".</summary>
    public string Refusal { get; private set; } = "";

    /// <summary>
    /// What the viewer's decoder is made from. Send it reliably, and again when rigs change.
    /// </summary>
    public byte[] Setup() {
      Native.Bytes setup;
      Native.Check(Native.sinew_encoder_setup(handle, &setup));
      return setup.ToArray(handle);
    }

    /// <summary>
    /// Where the viewer is: the nearest go first. Beyond a `detailDistance` that is not 0, the
    /// tolerance grows with distance.
    /// </summary>
    public void Place(Double3 viewer, double detailDistance = 0) {
      Native.Check(
          Native.sinew_encoder_place(handle, viewer.X, viewer.Y, viewer.Z, detailDistance));
    }

    /// <summary>It sends nothing of any other. This and ShowAllBut replace each other.</summary>
    public void ShowOnly(ReadOnlySpan<ulong> sessions) {
      fixed(ulong* ids = sessions) {
        Native.Check(Native.sinew_encoder_show_only(handle, ids, (nuint)sessions.Length));
      }
    }

    public void ShowAllBut(ReadOnlySpan<ulong> sessions) {
      fixed(ulong* ids = sessions) {
        Native.Check(Native.sinew_encoder_show_all_but(handle, ids, (nuint)sessions.Length));
      }
    }

    /// <summary>
    /// A packet of the source's last frame, which lasts until the next call. Call again for the
    /// sessions that did not fit. It is empty if there is nothing more to send.
    /// </summary>
    public ReadOnlySpan<byte> Encode(int maxBytes) {
      Native.Bytes answer;
      Native.Check(Native.sinew_encoder_encode(handle, (nuint)Math.Max(maxBytes, 0), &answer));
      return answer.CopyTo(packet, handle);
    }

    /// <summary>False if the bytes are refused, which changes nothing.</summary>
    public bool Acknowledge(ReadOnlySpan<byte> acknowledgement) {
      fixed(byte* data = acknowledgement) {
        Refusal = Native.RefusalOf(
            Native.sinew_encoder_acknowledge(handle, data, (nuint)acknowledgement.Length));
      }
      return Refusal == "";
    }

    public void Dispose() => handle.Dispose();
  }
}

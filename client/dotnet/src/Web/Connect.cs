using System;
using System.Buffers.Binary;
using System.IO;
using System.Linq;
using System.Net.Http;
using System.Text;
using System.Threading;
using System.Threading.Tasks;
using Google.Protobuf;
using Google.Protobuf.WellKnownTypes;
using Sinew.V1;

namespace Sinew {
  /// <summary>The Connect protocol's errors and envelopes.</summary>
  static class Connect {
    // A byte of flags, and then the message's length in four.
    const int EnvelopeBytes = 5, EndFlag = 2;

    /// <summary>The server is away, or was not heard. The call may have been applied.</summary>
    public static bool IsOutage(SinewException error) =>
        error.Status is StatusCode.Unavailable or StatusCode.DeadlineExceeded or
        StatusCode.Cancelled;

    /// <summary>For a response that is not a message of the type that was asked for.</summary>
    public static async Task<SinewException> ErrorIn(HttpResponseMessage response, Uri address) {
      byte[] body = await response.Content.ReadAsByteArrayAsync().ConfigureAwait(false);
      if (FromJson(ParseJson(body)) is SinewException error)
        return error;
      StatusCode status = (int)response.StatusCode switch {
        400 => StatusCode.Internal,
        401 => StatusCode.Unauthenticated,
        403 => StatusCode.PermissionDenied,
        404 => StatusCode.Unimplemented,
        429 or 502 or 503 or
        504 => StatusCode.Unavailable,
        _ => StatusCode.Unknown,
      };
      return new SinewException(
          status,
          $"no-server: {address} gave HTTP {(int)response.StatusCode}, and no answer of Sinew's");
    }

    public static byte[] InEnvelope(IMessage message) {
      var envelope = new byte[EnvelopeBytes + message.CalculateSize()];
      BinaryPrimitives.WriteInt32BigEndian(envelope.AsSpan(1), envelope.Length - EnvelopeBytes);
      message.WriteTo(envelope.AsSpan(EnvelopeBytes));
      return envelope;
    }

    /// <summary>A stream's next message, or null at its end. It throws the end's error.</summary>
    public static async Task<byte[]?> ReadEnvelope(Stream stream, CancellationToken cancel) {
      byte[] head = await Read(stream, EnvelopeBytes, cancel).ConfigureAwait(false);
      int size = BinaryPrimitives.ReadInt32BigEndian(head.AsSpan(1));
      if (size < 0)
        throw new IOException("a message of the stream is over 2 GiB");
      byte[] message = await Read(stream, size, cancel).ConfigureAwait(false);
      if ((head[0] & EndFlag) == 0)
        return message;
      if (FromJson(Member(ParseJson(message), "error")) is SinewException error)
        throw error;
      return null;
    }

    static async Task<byte[]> Read(Stream stream, int size, CancellationToken cancel) {
      var bytes = new byte[size];
      for (int at = 0; at < size;) {
        int count = await stream.ReadAsync(bytes, at, size - at, cancel).ConfigureAwait(false);
        at += count > 0 ? count : throw new IOException("the stream was cut off");
      }
      return bytes;
    }

    // .NET Standard has no reader of JSON, and protobuf has.
    static Value? ParseJson(byte[] text) {
      try {
        return Value.Parser.ParseJson(Encoding.UTF8.GetString(text));
      } catch (IOException) {
        return null;
      }
    }

    static Value? Member(Value? json, string name) =>
        json?.StructValue?.Fields.FirstOrDefault(field => field.Key == name).Value;

    static SinewException? FromJson(Value? json) {
      string? code = Member(json, "code")?.StringValue;
      if (string.IsNullOrEmpty(code))
        return null;
      string name = code == "canceled" ? nameof(StatusCode.Cancelled) : code.Replace("_", "");
      if (!System.Enum.TryParse(name, ignoreCase: true, out StatusCode status))
        status = StatusCode.Unknown;
      string message = Member(json, "message")?.StringValue ?? code;
      return new SinewException(status, message) { Limit = LimitIn(Member(json, "details")) };
    }

    static string LimitIn(Value? details) {
      Value? info = details?.ListValue?.Values.FirstOrDefault(
          detail => Member(detail, "type")?.StringValue == "google.rpc.ErrorInfo");
      string base64 = Member(info, "value")?.StringValue ?? "";
      try {
        byte[] bytes = Convert.FromBase64String(base64.PadRight((base64.Length + 3) / 4 * 4, '='));
        return ErrorInfo.Parser.ParseFrom(bytes).Metadata.TryGetValue("limit", out string limit)
                   ? limit
                   : "";
      } catch (Exception error) when (error is FormatException or IOException) {
        return "";
      }
    }
  }
}

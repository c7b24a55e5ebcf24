using System;
using System.Text.RegularExpressions;

namespace Sinew {
  /// <summary>gRPC's status codes, which the engine and the server share.</summary>
  public enum StatusCode {
    Ok,
    Cancelled,
    Unknown,
    InvalidArgument,
    DeadlineExceeded,
    NotFound,
    AlreadyExists,
    PermissionDenied,
    ResourceExhausted,
    FailedPrecondition,
    Aborted,
    OutOfRange,
    Unimplemented,
    Internal,
    Unavailable,
    DataLoss,
    Unauthenticated,
  }

  /// <summary>
  /// A call was refused or failed. Faults in a tick's contents are problems in its frame instead.
  /// </summary>
  public sealed class SinewException : Exception {
    internal SinewException(StatusCode status, string message, Exception? cause = null)
        : base(message, cause) {
      Status = status;
    }

    public StatusCode Status { get; }

    /// <summary>The stable word that starts the message, such as "malformed", or "".</summary>
    public string Code => Regex.Match(Message, "^[a-z-]+(?=: )").Value;

    /// <summary>The limit that a server refused the call at, such as "scenes", or "".</summary>
    public string Limit { get; internal set; } = "";

    internal static SinewException Invalid(string message) => new(StatusCode.InvalidArgument,
                                                                  message);
  }
}

# shellcheck shell=bash
# For scripts that run the .NET SDK. It sends no telemetry, leaves no server running, and asks no
# registry. Its packages stay in the folder $work, so the Google.Protobuf that is built here never
# stands in for Google's own in another project.
export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_GENERATE_ASPNET_CERTIFICATE=false
export DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
export DOTNET_CLI_HOME=${work:?}/home NUGET_PACKAGES=$work/packages

# sdk COMMAND PROJECT FEEDS [FLAG...]: builds or packs, with only the packages in those folders.
sdk() {
  dotnet "$1" "$2" -c Release -v quiet --disable-build-servers -warnaserror \
    --artifacts-path "$work/artifacts" "-p:RestoreSources=\"$3\"" -p:NuGetAudit=false "${@:4}" \
    >"$work/sdk.log" || { sort -u "$work/sdk.log" >&2 && return 1; }
}

<!-- JSON and ToString reach messages by reflection, which Unity's stripping cannot see. -->
<linker>
  <assembly fullname="Google.Protobuf" preserve="all" />
  <assembly fullname="Sinew.Client" preserve="all" />
</linker>

version: v2
lint:
  use:
    - STANDARD
    - COMMENTS
  except:
    # People type enum values in JSON, so they stay short.
    - ENUM_VALUE_PREFIX
    - ENUM_ZERO_VALUE_SUFFIX
    # Stream and Step share Tick and Frame.
    - RPC_REQUEST_RESPONSE_UNIQUE
    - RPC_REQUEST_STANDARD_NAME
    - RPC_RESPONSE_STANDARD_NAME
breaking:
  use:
    - FILE

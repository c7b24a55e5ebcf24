from sinew.v1 import animation_pb2 as _animation_pb2
from sinew.v1 import geometry_pb2 as _geometry_pb2
from sinew.v1 import ground_pb2 as _ground_pb2
from sinew.v1 import hitboxes_pb2 as _hitboxes_pb2
from sinew.v1 import rig_pb2 as _rig_pb2
from sinew.v1 import scene_pb2 as _scene_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Aimer(_message.Message):
    __slots__ = ["direction", "space", "target"]
    DIRECTION_FIELD_NUMBER: _ClassVar[int]
    SPACE_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    direction: _geometry_pb2.Vec3
    space: Target.Space
    target: Target
    def __init__(self, direction: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ..., target: _Optional[_Union[Target, _Mapping]] = ..., space: _Optional[_Union[Target.Space, str]] = ...) -> None: ...

class Block(_message.Message):
    __slots__ = ["aimers", "airborne", "bones", "controllers", "controls", "entities", "global_weights", "ground_hits", "guarded", "ids", "levels", "parameters", "plays", "pose_weights", "root_entities", "root_positions", "root_rotations", "root_scales", "rotation_format", "rotations", "scales", "seeds", "shared", "sockets", "spawn", "stand_on_ground", "tags", "targets", "translations", "update_periods", "velocities"]
    class Aimers(_message.Message):
        __slots__ = ["directions", "space", "targets"]
        DIRECTIONS_FIELD_NUMBER: _ClassVar[int]
        SPACE_FIELD_NUMBER: _ClassVar[int]
        TARGETS_FIELD_NUMBER: _ClassVar[int]
        directions: bytes
        space: Target.Space
        targets: Block.Targets
        def __init__(self, directions: _Optional[bytes] = ..., targets: _Optional[_Union[Block.Targets, _Mapping]] = ..., space: _Optional[_Union[Target.Space, str]] = ...) -> None: ...
    class Controllers(_message.Message):
        __slots__ = ["abilities", "modes", "profiles", "stances", "states"]
        ABILITIES_FIELD_NUMBER: _ClassVar[int]
        MODES_FIELD_NUMBER: _ClassVar[int]
        PROFILES_FIELD_NUMBER: _ClassVar[int]
        STANCES_FIELD_NUMBER: _ClassVar[int]
        STATES_FIELD_NUMBER: _ClassVar[int]
        abilities: bytes
        modes: Block.Names
        profiles: bytes
        stances: Block.Names
        states: Block.Names
        def __init__(self, states: _Optional[_Union[Block.Names, _Mapping]] = ..., profiles: _Optional[bytes] = ..., modes: _Optional[_Union[Block.Names, _Mapping]] = ..., abilities: _Optional[bytes] = ..., stances: _Optional[_Union[Block.Names, _Mapping]] = ...) -> None: ...
    class Controls(_message.Message):
        __slots__ = ["active", "processor", "set", "solver", "weights"]
        ACTIVE_FIELD_NUMBER: _ClassVar[int]
        PROCESSOR_FIELD_NUMBER: _ClassVar[int]
        SET_FIELD_NUMBER: _ClassVar[int]
        SOLVER_FIELD_NUMBER: _ClassVar[int]
        WEIGHTS_FIELD_NUMBER: _ClassVar[int]
        active: bytes
        processor: str
        set: str
        solver: str
        weights: bytes
        def __init__(self, set: _Optional[str] = ..., solver: _Optional[str] = ..., processor: _Optional[str] = ..., weights: _Optional[bytes] = ..., active: _Optional[bytes] = ...) -> None: ...
    class Entities(_message.Message):
        __slots__ = ["names", "positions", "rotations", "scales"]
        NAMES_FIELD_NUMBER: _ClassVar[int]
        POSITIONS_FIELD_NUMBER: _ClassVar[int]
        ROTATIONS_FIELD_NUMBER: _ClassVar[int]
        SCALES_FIELD_NUMBER: _ClassVar[int]
        names: _containers.RepeatedScalarFieldContainer[str]
        positions: bytes
        rotations: bytes
        scales: bytes
        def __init__(self, names: _Optional[_Iterable[str]] = ..., positions: _Optional[bytes] = ..., rotations: _Optional[bytes] = ..., scales: _Optional[bytes] = ...) -> None: ...
    class GroundHits(_message.Message):
        __slots__ = ["foot", "found", "normals", "points"]
        FOOT_FIELD_NUMBER: _ClassVar[int]
        FOUND_FIELD_NUMBER: _ClassVar[int]
        NORMALS_FIELD_NUMBER: _ClassVar[int]
        POINTS_FIELD_NUMBER: _ClassVar[int]
        foot: str
        found: bytes
        normals: bytes
        points: bytes
        def __init__(self, foot: _Optional[str] = ..., points: _Optional[bytes] = ..., normals: _Optional[bytes] = ..., found: _Optional[bytes] = ...) -> None: ...
    class Names(_message.Message):
        __slots__ = ["indices", "names"]
        INDICES_FIELD_NUMBER: _ClassVar[int]
        NAMES_FIELD_NUMBER: _ClassVar[int]
        indices: bytes
        names: _containers.RepeatedScalarFieldContainer[str]
        def __init__(self, names: _Optional[_Iterable[str]] = ..., indices: _Optional[bytes] = ...) -> None: ...
    class Parameters(_message.Message):
        __slots__ = ["name", "values"]
        NAME_FIELD_NUMBER: _ClassVar[int]
        VALUES_FIELD_NUMBER: _ClassVar[int]
        name: str
        values: bytes
        def __init__(self, name: _Optional[str] = ..., values: _Optional[bytes] = ...) -> None: ...
    class Plays(_message.Message):
        __slots__ = ["at_seconds", "fade_seconds", "layer", "once", "states", "stop", "weights"]
        AT_SECONDS_FIELD_NUMBER: _ClassVar[int]
        FADE_SECONDS_FIELD_NUMBER: _ClassVar[int]
        LAYER_FIELD_NUMBER: _ClassVar[int]
        ONCE_FIELD_NUMBER: _ClassVar[int]
        STATES_FIELD_NUMBER: _ClassVar[int]
        STOP_FIELD_NUMBER: _ClassVar[int]
        WEIGHTS_FIELD_NUMBER: _ClassVar[int]
        at_seconds: bytes
        fade_seconds: float
        layer: str
        once: bool
        states: Block.Names
        stop: bytes
        weights: bytes
        def __init__(self, layer: _Optional[str] = ..., states: _Optional[_Union[Block.Names, _Mapping]] = ..., at_seconds: _Optional[bytes] = ..., fade_seconds: _Optional[float] = ..., once: bool = ..., stop: _Optional[bytes] = ..., weights: _Optional[bytes] = ...) -> None: ...
    class Sockets(_message.Message):
        __slots__ = ["name", "rotations", "scales", "translations"]
        NAME_FIELD_NUMBER: _ClassVar[int]
        ROTATIONS_FIELD_NUMBER: _ClassVar[int]
        SCALES_FIELD_NUMBER: _ClassVar[int]
        TRANSLATIONS_FIELD_NUMBER: _ClassVar[int]
        name: str
        rotations: bytes
        scales: bytes
        translations: bytes
        def __init__(self, name: _Optional[str] = ..., translations: _Optional[bytes] = ..., rotations: _Optional[bytes] = ..., scales: _Optional[bytes] = ...) -> None: ...
    class Tags(_message.Message):
        __slots__ = ["name", "values"]
        NAME_FIELD_NUMBER: _ClassVar[int]
        VALUES_FIELD_NUMBER: _ClassVar[int]
        name: str
        values: bytes
        def __init__(self, name: _Optional[str] = ..., values: _Optional[bytes] = ...) -> None: ...
    class Targets(_message.Message):
        __slots__ = ["entities", "entity", "filled", "positions", "rotations", "sessions", "slot", "socket", "space"]
        ENTITIES_FIELD_NUMBER: _ClassVar[int]
        ENTITY_FIELD_NUMBER: _ClassVar[int]
        FILLED_FIELD_NUMBER: _ClassVar[int]
        POSITIONS_FIELD_NUMBER: _ClassVar[int]
        ROTATIONS_FIELD_NUMBER: _ClassVar[int]
        SESSIONS_FIELD_NUMBER: _ClassVar[int]
        SLOT_FIELD_NUMBER: _ClassVar[int]
        SOCKET_FIELD_NUMBER: _ClassVar[int]
        SPACE_FIELD_NUMBER: _ClassVar[int]
        entities: Block.Names
        entity: str
        filled: bytes
        positions: bytes
        rotations: bytes
        sessions: bytes
        slot: str
        socket: str
        space: Target.Space
        def __init__(self, slot: _Optional[str] = ..., positions: _Optional[bytes] = ..., rotations: _Optional[bytes] = ..., space: _Optional[_Union[Target.Space, str]] = ..., entity: _Optional[str] = ..., filled: _Optional[bytes] = ..., entities: _Optional[_Union[Block.Names, _Mapping]] = ..., sessions: _Optional[bytes] = ..., socket: _Optional[str] = ...) -> None: ...
    AIMERS_FIELD_NUMBER: _ClassVar[int]
    AIRBORNE_FIELD_NUMBER: _ClassVar[int]
    BONES_FIELD_NUMBER: _ClassVar[int]
    CONTROLLERS_FIELD_NUMBER: _ClassVar[int]
    CONTROLS_FIELD_NUMBER: _ClassVar[int]
    ENTITIES_FIELD_NUMBER: _ClassVar[int]
    GLOBAL_WEIGHTS_FIELD_NUMBER: _ClassVar[int]
    GROUND_HITS_FIELD_NUMBER: _ClassVar[int]
    GUARDED_FIELD_NUMBER: _ClassVar[int]
    IDS_FIELD_NUMBER: _ClassVar[int]
    LEVELS_FIELD_NUMBER: _ClassVar[int]
    PARAMETERS_FIELD_NUMBER: _ClassVar[int]
    PLAYS_FIELD_NUMBER: _ClassVar[int]
    POSE_WEIGHTS_FIELD_NUMBER: _ClassVar[int]
    ROOT_ENTITIES_FIELD_NUMBER: _ClassVar[int]
    ROOT_POSITIONS_FIELD_NUMBER: _ClassVar[int]
    ROOT_ROTATIONS_FIELD_NUMBER: _ClassVar[int]
    ROOT_SCALES_FIELD_NUMBER: _ClassVar[int]
    ROTATIONS_FIELD_NUMBER: _ClassVar[int]
    ROTATION_FORMAT_FIELD_NUMBER: _ClassVar[int]
    SCALES_FIELD_NUMBER: _ClassVar[int]
    SEEDS_FIELD_NUMBER: _ClassVar[int]
    SHARED_FIELD_NUMBER: _ClassVar[int]
    SOCKETS_FIELD_NUMBER: _ClassVar[int]
    SPAWN_FIELD_NUMBER: _ClassVar[int]
    STAND_ON_GROUND_FIELD_NUMBER: _ClassVar[int]
    TAGS_FIELD_NUMBER: _ClassVar[int]
    TARGETS_FIELD_NUMBER: _ClassVar[int]
    TRANSLATIONS_FIELD_NUMBER: _ClassVar[int]
    UPDATE_PERIODS_FIELD_NUMBER: _ClassVar[int]
    VELOCITIES_FIELD_NUMBER: _ClassVar[int]
    aimers: Block.Aimers
    airborne: bytes
    bones: _containers.RepeatedScalarFieldContainer[int]
    controllers: Block.Controllers
    controls: _containers.RepeatedCompositeFieldContainer[Block.Controls]
    entities: Block.Entities
    global_weights: bytes
    ground_hits: _containers.RepeatedCompositeFieldContainer[Block.GroundHits]
    guarded: bytes
    ids: bytes
    levels: bytes
    parameters: _containers.RepeatedCompositeFieldContainer[Block.Parameters]
    plays: _containers.RepeatedCompositeFieldContainer[Block.Plays]
    pose_weights: bytes
    root_entities: Block.Names
    root_positions: bytes
    root_rotations: bytes
    root_scales: bytes
    rotation_format: _geometry_pb2.RotationFormat
    rotations: bytes
    scales: bytes
    seeds: bytes
    shared: SessionUpdate
    sockets: _containers.RepeatedCompositeFieldContainer[Block.Sockets]
    spawn: str
    stand_on_ground: bytes
    tags: _containers.RepeatedCompositeFieldContainer[Block.Tags]
    targets: _containers.RepeatedCompositeFieldContainer[Block.Targets]
    translations: bytes
    update_periods: bytes
    velocities: bytes
    def __init__(self, ids: _Optional[bytes] = ..., spawn: _Optional[str] = ..., shared: _Optional[_Union[SessionUpdate, _Mapping]] = ..., root_positions: _Optional[bytes] = ..., root_rotations: _Optional[bytes] = ..., root_scales: _Optional[bytes] = ..., bones: _Optional[_Iterable[int]] = ..., rotations: _Optional[bytes] = ..., translations: _Optional[bytes] = ..., scales: _Optional[bytes] = ..., targets: _Optional[_Iterable[_Union[Block.Targets, _Mapping]]] = ..., parameters: _Optional[_Iterable[_Union[Block.Parameters, _Mapping]]] = ..., global_weights: _Optional[bytes] = ..., entities: _Optional[_Union[Block.Entities, _Mapping]] = ..., aimers: _Optional[_Union[Block.Aimers, _Mapping]] = ..., controllers: _Optional[_Union[Block.Controllers, _Mapping]] = ..., tags: _Optional[_Iterable[_Union[Block.Tags, _Mapping]]] = ..., root_entities: _Optional[_Union[Block.Names, _Mapping]] = ..., sockets: _Optional[_Iterable[_Union[Block.Sockets, _Mapping]]] = ..., controls: _Optional[_Iterable[_Union[Block.Controls, _Mapping]]] = ..., ground_hits: _Optional[_Iterable[_Union[Block.GroundHits, _Mapping]]] = ..., stand_on_ground: _Optional[bytes] = ..., plays: _Optional[_Iterable[_Union[Block.Plays, _Mapping]]] = ..., pose_weights: _Optional[bytes] = ..., update_periods: _Optional[bytes] = ..., levels: _Optional[bytes] = ..., rotation_format: _Optional[_Union[_geometry_pb2.RotationFormat, str]] = ..., guarded: _Optional[bytes] = ..., airborne: _Optional[bytes] = ..., velocities: _Optional[bytes] = ..., seeds: _Optional[bytes] = ...) -> None: ...

class Claim(_message.Message):
    __slots__ = ["answered", "epoch", "identity"]
    ANSWERED_FIELD_NUMBER: _ClassVar[int]
    EPOCH_FIELD_NUMBER: _ClassVar[int]
    IDENTITY_FIELD_NUMBER: _ClassVar[int]
    answered: int
    epoch: int
    identity: str
    def __init__(self, identity: _Optional[str] = ..., epoch: _Optional[int] = ..., answered: _Optional[int] = ...) -> None: ...

class Control(_message.Message):
    __slots__ = ["active", "processor", "reset", "set", "solver", "weight"]
    ACTIVE_FIELD_NUMBER: _ClassVar[int]
    PROCESSOR_FIELD_NUMBER: _ClassVar[int]
    RESET_FIELD_NUMBER: _ClassVar[int]
    SET_FIELD_NUMBER: _ClassVar[int]
    SOLVER_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_FIELD_NUMBER: _ClassVar[int]
    active: bool
    processor: str
    reset: bool
    set: str
    solver: str
    weight: float
    def __init__(self, set: _Optional[str] = ..., solver: _Optional[str] = ..., processor: _Optional[str] = ..., weight: _Optional[float] = ..., active: bool = ..., reset: bool = ...) -> None: ...

class ControllerState(_message.Message):
    __slots__ = ["ability", "mode", "profile", "stance", "state"]
    ABILITY_FIELD_NUMBER: _ClassVar[int]
    MODE_FIELD_NUMBER: _ClassVar[int]
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    STANCE_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    ability: int
    mode: str
    profile: int
    stance: str
    state: str
    def __init__(self, state: _Optional[str] = ..., profile: _Optional[int] = ..., mode: _Optional[str] = ..., ability: _Optional[int] = ..., stance: _Optional[str] = ...) -> None: ...

class SessionUpdate(_message.Message):
    __slots__ = ["aimer", "airborne", "calibrate", "clear_targets", "controller", "controls", "global_weight", "ground_hits", "guarded", "id", "level", "output", "parameters", "play", "pose", "pose_weight", "reset_ground_hits", "reset_pose", "reset_sockets", "restore", "rig", "root", "root_entity", "seed", "sockets", "stand_on_ground", "stand_ray_up", "tags", "targets", "teleport", "update_period", "velocity"]
    class GroundHitsEntry(_message.Message):
        __slots__ = ["key", "value"]
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _ground_pb2.GroundHit
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_ground_pb2.GroundHit, _Mapping]] = ...) -> None: ...
    class ParametersEntry(_message.Message):
        __slots__ = ["key", "value"]
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    class SocketsEntry(_message.Message):
        __slots__ = ["key", "value"]
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _geometry_pb2.Transform
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_geometry_pb2.Transform, _Mapping]] = ...) -> None: ...
    class TagsEntry(_message.Message):
        __slots__ = ["key", "value"]
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: bool
        def __init__(self, key: _Optional[str] = ..., value: bool = ...) -> None: ...
    class TargetsEntry(_message.Message):
        __slots__ = ["key", "value"]
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: Target
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[Target, _Mapping]] = ...) -> None: ...
    AIMER_FIELD_NUMBER: _ClassVar[int]
    AIRBORNE_FIELD_NUMBER: _ClassVar[int]
    CALIBRATE_FIELD_NUMBER: _ClassVar[int]
    CLEAR_TARGETS_FIELD_NUMBER: _ClassVar[int]
    CONTROLLER_FIELD_NUMBER: _ClassVar[int]
    CONTROLS_FIELD_NUMBER: _ClassVar[int]
    GLOBAL_WEIGHT_FIELD_NUMBER: _ClassVar[int]
    GROUND_HITS_FIELD_NUMBER: _ClassVar[int]
    GUARDED_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    LEVEL_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    PARAMETERS_FIELD_NUMBER: _ClassVar[int]
    PLAY_FIELD_NUMBER: _ClassVar[int]
    POSE_FIELD_NUMBER: _ClassVar[int]
    POSE_WEIGHT_FIELD_NUMBER: _ClassVar[int]
    RESET_GROUND_HITS_FIELD_NUMBER: _ClassVar[int]
    RESET_POSE_FIELD_NUMBER: _ClassVar[int]
    RESET_SOCKETS_FIELD_NUMBER: _ClassVar[int]
    RESTORE_FIELD_NUMBER: _ClassVar[int]
    RIG_FIELD_NUMBER: _ClassVar[int]
    ROOT_ENTITY_FIELD_NUMBER: _ClassVar[int]
    ROOT_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    SOCKETS_FIELD_NUMBER: _ClassVar[int]
    STAND_ON_GROUND_FIELD_NUMBER: _ClassVar[int]
    STAND_RAY_UP_FIELD_NUMBER: _ClassVar[int]
    TAGS_FIELD_NUMBER: _ClassVar[int]
    TARGETS_FIELD_NUMBER: _ClassVar[int]
    TELEPORT_FIELD_NUMBER: _ClassVar[int]
    UPDATE_PERIOD_FIELD_NUMBER: _ClassVar[int]
    VELOCITY_FIELD_NUMBER: _ClassVar[int]
    aimer: Aimer
    airborne: bool
    calibrate: bool
    clear_targets: _containers.RepeatedScalarFieldContainer[str]
    controller: ControllerState
    controls: _containers.RepeatedCompositeFieldContainer[Control]
    global_weight: float
    ground_hits: _containers.MessageMap[str, _ground_pb2.GroundHit]
    guarded: bool
    id: int
    level: int
    output: _scene_pb2.Output
    parameters: _containers.ScalarMap[str, float]
    play: _containers.RepeatedCompositeFieldContainer[_animation_pb2.Play]
    pose: _geometry_pb2.Pose
    pose_weight: float
    reset_ground_hits: _containers.RepeatedScalarFieldContainer[str]
    reset_pose: bool
    reset_sockets: _containers.RepeatedScalarFieldContainer[str]
    restore: bytes
    rig: str
    root: _geometry_pb2.Transform
    root_entity: str
    seed: int
    sockets: _containers.MessageMap[str, _geometry_pb2.Transform]
    stand_on_ground: bool
    stand_ray_up: float
    tags: _containers.ScalarMap[str, bool]
    targets: _containers.MessageMap[str, Target]
    teleport: bool
    update_period: int
    velocity: _geometry_pb2.Vec3
    def __init__(self, id: _Optional[int] = ..., root: _Optional[_Union[_geometry_pb2.Transform, _Mapping]] = ..., pose: _Optional[_Union[_geometry_pb2.Pose, _Mapping]] = ..., targets: _Optional[_Mapping[str, Target]] = ..., clear_targets: _Optional[_Iterable[str]] = ..., parameters: _Optional[_Mapping[str, float]] = ..., aimer: _Optional[_Union[Aimer, _Mapping]] = ..., controller: _Optional[_Union[ControllerState, _Mapping]] = ..., global_weight: _Optional[float] = ..., output: _Optional[_Union[_scene_pb2.Output, _Mapping]] = ..., rig: _Optional[str] = ..., teleport: bool = ..., controls: _Optional[_Iterable[_Union[Control, _Mapping]]] = ..., tags: _Optional[_Mapping[str, bool]] = ..., root_entity: _Optional[str] = ..., sockets: _Optional[_Mapping[str, _geometry_pb2.Transform]] = ..., reset_sockets: _Optional[_Iterable[str]] = ..., ground_hits: _Optional[_Mapping[str, _ground_pb2.GroundHit]] = ..., reset_ground_hits: _Optional[_Iterable[str]] = ..., stand_on_ground: bool = ..., stand_ray_up: _Optional[float] = ..., play: _Optional[_Iterable[_Union[_animation_pb2.Play, _Mapping]]] = ..., reset_pose: bool = ..., pose_weight: _Optional[float] = ..., update_period: _Optional[int] = ..., level: _Optional[int] = ..., guarded: bool = ..., restore: _Optional[bytes] = ..., airborne: bool = ..., velocity: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ..., seed: _Optional[int] = ..., calibrate: bool = ...) -> None: ...

class Spawn(_message.Message):
    __slots__ = ["id", "rig"]
    ID_FIELD_NUMBER: _ClassVar[int]
    RIG_FIELD_NUMBER: _ClassVar[int]
    id: int
    rig: str
    def __init__(self, id: _Optional[int] = ..., rig: _Optional[str] = ...) -> None: ...

class Target(_message.Message):
    __slots__ = ["entity", "position", "rotation", "session", "socket", "space"]
    class Space(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = []
    CHARACTER: Target.Space
    ENTITY_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    ROTATION_FIELD_NUMBER: _ClassVar[int]
    SESSION_FIELD_NUMBER: _ClassVar[int]
    SOCKET_FIELD_NUMBER: _ClassVar[int]
    SPACE_FIELD_NUMBER: _ClassVar[int]
    WORLD: Target.Space
    entity: str
    position: _geometry_pb2.Vec3
    rotation: _geometry_pb2.Quat
    session: int
    socket: str
    space: Target.Space
    def __init__(self, position: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ..., rotation: _Optional[_Union[_geometry_pb2.Quat, _Mapping]] = ..., space: _Optional[_Union[Target.Space, str]] = ..., entity: _Optional[str] = ..., session: _Optional[int] = ..., socket: _Optional[str] = ...) -> None: ...

class Tick(_message.Message):
    __slots__ = ["blocks", "claim", "despawn", "dt", "entities", "ground", "heartbeat", "number", "open", "rays", "remove_entities", "remove_ground", "repeat", "restore", "rigs", "scene", "snapshot", "spawn", "updates", "vectors"]
    class EntitiesEntry(_message.Message):
        __slots__ = ["key", "value"]
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _geometry_pb2.Transform
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_geometry_pb2.Transform, _Mapping]] = ...) -> None: ...
    class RigsEntry(_message.Message):
        __slots__ = ["key", "value"]
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _rig_pb2.Rig
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_rig_pb2.Rig, _Mapping]] = ...) -> None: ...
    class VectorsEntry(_message.Message):
        __slots__ = ["key", "value"]
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _geometry_pb2.Vec3
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_geometry_pb2.Vec3, _Mapping]] = ...) -> None: ...
    BLOCKS_FIELD_NUMBER: _ClassVar[int]
    CLAIM_FIELD_NUMBER: _ClassVar[int]
    DESPAWN_FIELD_NUMBER: _ClassVar[int]
    DT_FIELD_NUMBER: _ClassVar[int]
    ENTITIES_FIELD_NUMBER: _ClassVar[int]
    GROUND_FIELD_NUMBER: _ClassVar[int]
    HEARTBEAT_FIELD_NUMBER: _ClassVar[int]
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    OPEN_FIELD_NUMBER: _ClassVar[int]
    RAYS_FIELD_NUMBER: _ClassVar[int]
    REMOVE_ENTITIES_FIELD_NUMBER: _ClassVar[int]
    REMOVE_GROUND_FIELD_NUMBER: _ClassVar[int]
    REPEAT_FIELD_NUMBER: _ClassVar[int]
    RESTORE_FIELD_NUMBER: _ClassVar[int]
    RIGS_FIELD_NUMBER: _ClassVar[int]
    SCENE_FIELD_NUMBER: _ClassVar[int]
    SNAPSHOT_FIELD_NUMBER: _ClassVar[int]
    SPAWN_FIELD_NUMBER: _ClassVar[int]
    UPDATES_FIELD_NUMBER: _ClassVar[int]
    VECTORS_FIELD_NUMBER: _ClassVar[int]
    blocks: _containers.RepeatedCompositeFieldContainer[Block]
    claim: Claim
    despawn: _containers.RepeatedScalarFieldContainer[int]
    dt: float
    entities: _containers.MessageMap[str, _geometry_pb2.Transform]
    ground: _ground_pb2.Ground
    heartbeat: bool
    number: int
    open: _scene_pb2.Scene
    rays: _containers.RepeatedCompositeFieldContainer[_hitboxes_pb2.Ray]
    remove_entities: _containers.RepeatedScalarFieldContainer[str]
    remove_ground: _containers.RepeatedScalarFieldContainer[str]
    repeat: int
    restore: bytes
    rigs: _containers.MessageMap[str, _rig_pb2.Rig]
    scene: str
    snapshot: bool
    spawn: _containers.RepeatedCompositeFieldContainer[Spawn]
    updates: _containers.RepeatedCompositeFieldContainer[SessionUpdate]
    vectors: _containers.MessageMap[str, _geometry_pb2.Vec3]
    def __init__(self, scene: _Optional[str] = ..., number: _Optional[int] = ..., dt: _Optional[float] = ..., rigs: _Optional[_Mapping[str, _rig_pb2.Rig]] = ..., despawn: _Optional[_Iterable[int]] = ..., spawn: _Optional[_Iterable[_Union[Spawn, _Mapping]]] = ..., entities: _Optional[_Mapping[str, _geometry_pb2.Transform]] = ..., updates: _Optional[_Iterable[_Union[SessionUpdate, _Mapping]]] = ..., blocks: _Optional[_Iterable[_Union[Block, _Mapping]]] = ..., remove_entities: _Optional[_Iterable[str]] = ..., open: _Optional[_Union[_scene_pb2.Scene, _Mapping]] = ..., repeat: _Optional[int] = ..., vectors: _Optional[_Mapping[str, _geometry_pb2.Vec3]] = ..., ground: _Optional[_Union[_ground_pb2.Ground, _Mapping]] = ..., remove_ground: _Optional[_Iterable[str]] = ..., rays: _Optional[_Iterable[_Union[_hitboxes_pb2.Ray, _Mapping]]] = ..., restore: _Optional[bytes] = ..., heartbeat: bool = ..., snapshot: bool = ..., claim: _Optional[_Union[Claim, _Mapping]] = ...) -> None: ...

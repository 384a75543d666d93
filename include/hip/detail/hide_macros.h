// A program may have macros such as `Scalar` or `block`, which our headers use as names of their own. So a header that a
// program may include starts with this file, which saves and undefines such macros, and ends with restore_macros.h.
// Only the outermost header does the work. hip_tests/build/headers.sh finds the names that are missing here.
#pragma push_macro("HIPZE_MACROS_ARE_HIDDEN")
#ifndef HIPZE_MACROS_ARE_HIDDEN
#define HIPZE_MACROS_ARE_HIDDEN
#define HIPZE_PRAGMA(text) _Pragma(#text)
#define HIPZE_SAVE_MACRO(name) HIPZE_PRAGMA(push_macro(name))
#define HIPZE_EACH_HIDDEN_MACRO(X) \
  X("A") X("ATOMIC_KIND") X("Ancestor") X("Arguments") X("Arithmetic") X("B") X("Base") X("Bits") X("C") X("Channel") \
  X("Channels") X("Colour") X("Combine") X("Complex") X("D") X("DOUBLE_KIND") X("Depth") X("EACH") X("ECCEnabled") \
  X("Element") X("Else") X("EnableIf") X("EventLaunch") X("Exact") X("Fetched") X("Flags") X("Footprint") X("Format") \
  X("Four") X("Fp8Format") X("From") X("FromPair") X("Group") X("Height") X("IfConverts") X("InfinityResult") \
  X("Integer") X("KIND") X("Kernel") X("LL") X("Lanes") X("Mask") X("Mode") X("Native") X("Native_vec_") X("None") \
  X("Normalized") X("NotDeduced") X("NumChannels") X("Number") X("NvSciSyncObj") X("Object") X("One") X("Operand") \
  X("Other") X("Pair") X("Parameters") X("Parent") X("Raw") X("Real") X("Result") X("Rounding") X("Sampler") \
  X("SamplerFor") X("Scalar") X("Sizer") X("Step") X("Storage") X("T") X("Texel") X("Then") X("Through") X("To") \
  X("Triple") X("Two") X("Type") X("ULL") X("Value") X("Width") X("WidthInBytes") X("Words") X("a") \
  X("above_subnormal") X("accept") X("across") X("active") X("add") X("addr") X("address") X("address_mode") \
  X("address_space") X("addresses") X("advice") X("alias") X("aligned") X("alignment") X("all") X("all_lanes") \
  X("all_same") X("alloc") X("allocate_array") X("always_inline") X("am") X("annotate") X("any") X("any_value") \
  X("api_version") X("arch") X("arg") X("args") X("arguments") X("around") X("array") X("array_descriptor") \
  X("array_index") X("assertion") X("assign") X("at") X("attr") X("attrib") X("attribute") X("attribute_count") \
  X("attributes") X("attrs") X("away") X("axis") X("b") X("ballot") X("bank_mask") X("base") X("base_ptr") X("before") \
  X("best_blocks") X("best_size") X("bfloat16") X("bfloat16raw") X("bias") X("binary_partition") X("bit") X("bitcode") \
  X("bits") X("bits_of") X("blends") X("block") X("block_count") X("block_dim") X("block_dim_x") X("block_dim_y") \
  X("block_dim_z") X("block_idx") X("block_index") X("block_rank") X("block_size") X("block_size_limit") X("block_x") \
  X("block_y") X("block_z") X("blocks") X("bool_constant") X("border") X("border_color") X("both") X("bound_control") \
  X("buffer_desc") X("buffer_size") X("builtin") X("by_rank") X("byte") X("byte_count") X("byte_offset") X("bytes") \
  X("bytesize") X("c") X("cache_config") X("call") X("callback") X("can_access_peer") X("capacity") \
  X("capture_status") X("cell") X("cg_coalesced_group") X("cg_grid") X("cg_invalid") X("cg_multi_grid") \
  X("cg_tiled_group") X("cg_type") X("cg_workgroup") X("channel") X("channels") X("child_graph") X("cloned_graph") \
  X("coalesced_group") X("coalesced_threads") X("code") X("combine") X("condition") X("conditional") X("config") \
  X("constant") X("context") X("control") X("converted") X("cooperative") X("copies") X("copy") X("copy_params") \
  X("corner") X("count") X("count_of") X("ctx") X("cu_mask") X("cu_mask_size") X("cube") X("d") X("data") \
  X("data_size") X("data_sizes") X("default_") X("delta") X("dependencies") X("dependency_data") X("dependent_nodes") \
  X("depth") X("desc") X("desc_list") X("dest") X("destination") X("destroy") X("detail") X("detail_of") X("dev") \
  X("dev_ptr") X("device") X("device1") X("device2") X("device_arr") X("device_builtin_texture_type") X("device_id") \
  X("digits") X("dim") X("dim_blocks") X("dim_threads") X("divide") X("down") X("dpitch") X("dptr") X("driver") \
  X("driver_version") X("dst") X("dst_array") X("dst_device") X("dst_device_id") X("dst_host") X("dst_offset") \
  X("dyn_shared_mem_per_blk") X("element_size_bytes") X("enable_if") X("eq") X("equ") X("error_node") \
  X("error_string") X("event") X("everyone") X("executable") X("expected") X("exponent") X("exponent_bits") \
  X("export_data") X("expression") X("ext_mem") X("ext_sem") X("ext_sem_array") X("ext_vector_type") X("extent") \
  X("extra") X("f") X("f32") X("f32_f64") X("f32_s32") X("f32_s64") X("f32_u32") X("f32_u64") X("f64") X("f64_s64") \
  X("f64_u64") X("face") X("face_towards") X("failed") X("false_type") X("fd") X("fence") X("fetch") X("field") \
  X("file") X("filter") X("filter_mode") X("filtered") X("first") X("first_copies") X("first_ranges") X("flags") \
  X("flags_ptr") X("float_of") X("fm") X("fmt") X("fn") X("fname") X("footprint") X("format") X("format_") X("found") \
  X("fraction_bits") X("from") X("from_port") X("from_texel") X("func") X("function") X("function_address") \
  X("function_ptr") X("gather") X("ge") X("get") X("geu") X("given") X("gives_floats") X("global") X("got") \
  X("granularity") X("graph") X("graph_clone") X("graph_exec") X("graph_node") X("greatest_priority") X("grid") \
  X("grid_dim") X("grid_dim_x") X("grid_dim_y") X("grid_dim_z") X("grid_group") X("grid_rank") X("grid_size") \
  X("group") X("group_dim") X("group_index") X("group_size") X("group_type") X("gt") X("gtu") X("h") X("h2") \
  X("halfraw") X("handle") X("handle_type") X("header") X("header_count") X("header_names") X("headers") X("height") \
  X("hfunc") X("high") X("hmod") X("hopcount") X("host") X("host_function") X("host_ptr") X("hst_ptr") X("i") X("id") \
  X("image") X("imaginary") X("initial_refcount") X("instantiate_params") X("integer") X("integral_constant") \
  X("integrated") X("internal") X("is_arithmetic") X("is_coalesced") X("is_convertible") X("is_enabled") \
  X("is_floating_point") X("is_fnuz") X("is_inside") X("is_integral") X("is_linear") X("is_normalized") X("is_same") \
  X("is_scalar") X("is_signed") X("is_standard_layout") X("is_trivial") X("is_valid") X("jit_count") X("jit_options") \
  X("jit_values") X("kernel") X("kernel_params") X("kernels") X("key") X("kind") X("kname") X("lane") X("lane_at") \
  X("lane_down") X("lane_of") X("lane_up") X("lane_xor") X("lanes") X("lanes_below") X("lanes_of") X("largest") \
  X("launch_params_list") X("layer") X("le") X("least") X("least_priority") X("left") X("len") X("length") X("leu") \
  X("level") X("level_array") X("level_bias") X("levels") X("library") X("limit") X("line") X("linear") X("link") \
  X("linktype") X("ll") X("location") X("location_count") X("locations") X("log_buffer") X("lost") X("low") \
  X("lowest") X("lt") X("ltu") X("luid") X("magnitude") X("managed") X("map_info_list") X("mask") X("match") \
  X("match_all") X("match_any") X("max_aniso") X("max_level") X("max_mip_map_level_clamp") X("max_mipmap_level") \
  X("max_width") X("mem_handle_desc") X("mem_pool") X("member") X("members") X("memory") X("memset_params") \
  X("meta_group_rank") X("meta_group_size") X("meta_rank") X("meta_size") X("min_bytes_to_hold") X("min_level") \
  X("min_mip_map_level_clamp") X("min_mipmap_level") X("mip_level") X("mip_mapped_array") X("mipmap") \
  X("mipmap_filter_mode") X("mipmapped_array") X("mipmapped_array_desc") X("mipmaps") X("miptail") X("mode") \
  X("module") X("most") X("most_threads") X("ms") X("multi_grid_group") X("name") X("narrow") X("native") \
  X("native_device") X("ne") X("near") X("nearest") X("nearest_bfloat") X("neu") X("next") X("node") X("node_params") \
  X("nodes") X("noreturn") X("normalized") X("nounroll") X("num_attributes") X("num_blocks") X("num_bytes") \
  X("num_channels") X("num_dependencies") X("num_dependent_nodes") X("num_devices") X("num_edges") X("num_ext_sems") \
  X("num_grids") X("num_levels") X("num_mipmap_levels") X("num_nodes") X("num_options") X("num_packed_components") \
  X("num_root_nodes") X("num_threads") X("object") X("of_lanes") X("offset") X("offset_dst") X("offset_src") \
  X("on_face") X("once") X("one") X("op") X("operand") X("operation") X("operations") X("option") X("option_count") \
  X("option_values") X("options") X("ordinal") X("original_graph") X("original_node") X("os_handle") X("ostream") \
  X("other") X("own") X("own_lanes") X("own_rank") X("p") X("packed") X("pad") X("pair") X("pair_name") X("pam") \
  X("parameters") X("params") X("params_array") X("parent") X("parent_size") X("part") X("parts") X("path") \
  X("pattern") X("pbase") X("pbias") X("pci_bus_id") X("pctx") X("peer_ctx") X("peer_device_id") X("pfm") X("pfn") \
  X("pi") X("pitch") X("pitched") X("pitched_dev_ptr") X("place") X("places") X("pmax_ansio") \
  X("pmax_mipmap_level_clamp") X("pmin_mipmap_level_clamp") X("pointer") X("pool") X("pool_props") X("pop_macro") \
  X("position") X("predicate") X("primitive") X("priority") X("processors") X("program") X("prop") X("property") \
  X("psize") X("ptr") X("push_macro") X("rank") X("rank_in_block") X("ranks") X("raw") X("rd") X("read") \
  X("read_lane") X("real") X("rebias") X("redirect") X("reduce") X("reference") X("release") X("remote") \
  X("requirements") X("res") X("res_desc") X("res_view_desc") X("reserved") X("reserved0") X("reserved1") \
  X("reserved2") X("resource") X("resources") X("result") X("result_out") X("rn") X("root_nodes") \
  X("round_to_bfloat16") X("row_mask") X("rtc_traits") X("ru") X("run") X("runtime_version") X("rz") X("s") X("s32") \
  X("s32_f32") X("s32_f64") X("s64") X("s64_f32") X("s64_f64") X("same") X("sample") X("saturate") X("saturation") \
  X("scaled") X("scope") X("seen") X("seen_from") X("selectors") X("self") X("sem_handle_desc") X("sh_handle_type") \
  X("share") X("shareable_handle") X("shared") X("shared_bytes") X("shared_bytes_for") X("shared_handle") \
  X("shared_mem") X("shared_mem_bytes") X("shfl") X("shfl_down") X("shfl_up") X("shfl_xor") X("shift") X("side") \
  X("sign") X("size") X("size_bytes") X("sizes") X("slice_pitch") X("small") X("source") X("spitch") X("squares") \
  X("src") X("src_array") X("src_device") X("src_device_id") X("src_host") X("src_offset") X("start") X("start_event") \
  X("starts") X("status") X("step") X("steps") X("sticky") X("stop") X("stop_event") X("stream") X("subresource") \
  X("sum") X("surf_object") X("surface_object") X("symbol") X("symbol_ptr") X("symbol_status") X("sync") X("task") \
  X("tex") X("tex_desc") X("tex_object") X("tex_ref") X("texel") X("texels") X("texref") X("texture_object") \
  X("this_grid") X("this_multi_grid") X("this_thread") X("this_thread_block") X("thread_block") X("thread_block_tile") \
  X("thread_group") X("thread_idx") X("thread_index") X("thread_rank") X("threads") X("threads_x") X("threads_y") \
  X("threads_z") X("tile") X("tile_size") X("tiled_group") X("tiled_partition") X("to") X("to_float") X("to_integer") \
  X("to_port") X("total") X("true_type") X("truncate") X("truth") X("two") X("type") X("types") X("u32") X("u32_f32") \
  X("u32_f64") X("u64") X("u64_f32") X("u64_f64") X("ull") X("unit") X("unroll") X("unused") X("update_result") \
  X("usage") X("user_data") X("uuid") X("v") X("val") X("value") X("value64") X("value_type") X("values") \
  X("variable") X("version") X("visibility") X("w") X("w_offset") X("w_offset_dst") X("w_offset_src") X("wanted") \
  X("warp") X("warp_group") X("weak") X("weight") X("weights") X("which") X("whole") X("widen") X("width") \
  X("width_in_bytes") X("win32") X("with") X("within") X("words") X("write") X("x") X("x_") X("xsize") X("y") X("y_") \
  X("ysize") X("z") X("z_")
HIPZE_EACH_HIDDEN_MACRO(HIPZE_SAVE_MACRO)
#undef A
#undef ATOMIC_KIND
#undef Ancestor
#undef Arguments
#undef Arithmetic
#undef B
#undef Base
#undef Bits
#undef C
#undef Channel
#undef Channels
#undef Colour
#undef Combine
#undef Complex
#undef D
#undef DOUBLE_KIND
#undef Depth
#undef EACH
#undef ECCEnabled
#undef Element
#undef Else
#undef EnableIf
#undef EventLaunch
#undef Exact
#undef Fetched
#undef Flags
#undef Footprint
#undef Format
#undef Four
#undef Fp8Format
#undef From
#undef FromPair
#undef Group
#undef Height
#undef IfConverts
#undef InfinityResult
#undef Integer
#undef KIND
#undef Kernel
#undef LL
#undef Lanes
#undef Mask
#undef Mode
#undef Native
#undef Native_vec_
#undef None
#undef Normalized
#undef NotDeduced
#undef NumChannels
#undef Number
#undef NvSciSyncObj
#undef Object
#undef One
#undef Operand
#undef Other
#undef Pair
#undef Parameters
#undef Parent
#undef Raw
#undef Real
#undef Result
#undef Rounding
#undef Sampler
#undef SamplerFor
#undef Scalar
#undef Sizer
#undef Step
#undef Storage
#undef T
#undef Texel
#undef Then
#undef Through
#undef To
#undef Triple
#undef Two
#undef Type
#undef ULL
#undef Value
#undef Width
#undef WidthInBytes
#undef Words
#undef a
#undef above_subnormal
#undef accept
#undef across
#undef active
#undef add
#undef addr
#undef address
#undef address_mode
#undef address_space
#undef addresses
#undef advice
#undef alias
#undef aligned
#undef alignment
#undef all
#undef all_lanes
#undef all_same
#undef alloc
#undef allocate_array
#undef always_inline
#undef am
#undef annotate
#undef any
#undef any_value
#undef api_version
#undef arch
#undef arg
#undef args
#undef arguments
#undef around
#undef array
#undef array_descriptor
#undef array_index
#undef assertion
#undef assign
#undef at
#undef attr
#undef attrib
#undef attribute
#undef attribute_count
#undef attributes
#undef attrs
#undef away
#undef axis
#undef b
#undef ballot
#undef bank_mask
#undef base
#undef base_ptr
#undef before
#undef best_blocks
#undef best_size
#undef bfloat16
#undef bfloat16raw
#undef bias
#undef binary_partition
#undef bit
#undef bitcode
#undef bits
#undef bits_of
#undef blends
#undef block
#undef block_count
#undef block_dim
#undef block_dim_x
#undef block_dim_y
#undef block_dim_z
#undef block_idx
#undef block_index
#undef block_rank
#undef block_size
#undef block_size_limit
#undef block_x
#undef block_y
#undef block_z
#undef blocks
#undef bool_constant
#undef border
#undef border_color
#undef both
#undef bound_control
#undef buffer_desc
#undef buffer_size
#undef builtin
#undef by_rank
#undef byte
#undef byte_count
#undef byte_offset
#undef bytes
#undef bytesize
#undef c
#undef cache_config
#undef call
#undef callback
#undef can_access_peer
#undef capacity
#undef capture_status
#undef cell
#undef cg_coalesced_group
#undef cg_grid
#undef cg_invalid
#undef cg_multi_grid
#undef cg_tiled_group
#undef cg_type
#undef cg_workgroup
#undef channel
#undef channels
#undef child_graph
#undef cloned_graph
#undef coalesced_group
#undef coalesced_threads
#undef code
#undef combine
#undef condition
#undef conditional
#undef config
#undef constant
#undef context
#undef control
#undef converted
#undef cooperative
#undef copies
#undef copy
#undef copy_params
#undef corner
#undef count
#undef count_of
#undef ctx
#undef cu_mask
#undef cu_mask_size
#undef cube
#undef d
#undef data
#undef data_size
#undef data_sizes
#undef default_
#undef delta
#undef dependencies
#undef dependency_data
#undef dependent_nodes
#undef depth
#undef desc
#undef desc_list
#undef dest
#undef destination
#undef destroy
#undef detail
#undef detail_of
#undef dev
#undef dev_ptr
#undef device
#undef device1
#undef device2
#undef device_arr
#undef device_builtin_texture_type
#undef device_id
#undef digits
#undef dim
#undef dim_blocks
#undef dim_threads
#undef divide
#undef down
#undef dpitch
#undef dptr
#undef driver
#undef driver_version
#undef dst
#undef dst_array
#undef dst_device
#undef dst_device_id
#undef dst_host
#undef dst_offset
#undef dyn_shared_mem_per_blk
#undef element_size_bytes
#undef enable_if
#undef eq
#undef equ
#undef error_node
#undef error_string
#undef event
#undef everyone
#undef executable
#undef expected
#undef exponent
#undef exponent_bits
#undef export_data
#undef expression
#undef ext_mem
#undef ext_sem
#undef ext_sem_array
#undef ext_vector_type
#undef extent
#undef extra
#undef f
#undef f32
#undef f32_f64
#undef f32_s32
#undef f32_s64
#undef f32_u32
#undef f32_u64
#undef f64
#undef f64_s64
#undef f64_u64
#undef face
#undef face_towards
#undef failed
#undef false_type
#undef fd
#undef fence
#undef fetch
#undef field
#undef file
#undef filter
#undef filter_mode
#undef filtered
#undef first
#undef first_copies
#undef first_ranges
#undef flags
#undef flags_ptr
#undef float_of
#undef fm
#undef fmt
#undef fn
#undef fname
#undef footprint
#undef format
#undef format_
#undef found
#undef fraction_bits
#undef from
#undef from_port
#undef from_texel
#undef func
#undef function
#undef function_address
#undef function_ptr
#undef gather
#undef ge
#undef get
#undef geu
#undef given
#undef gives_floats
#undef global
#undef got
#undef granularity
#undef graph
#undef graph_clone
#undef graph_exec
#undef graph_node
#undef greatest_priority
#undef grid
#undef grid_dim
#undef grid_dim_x
#undef grid_dim_y
#undef grid_dim_z
#undef grid_group
#undef grid_rank
#undef grid_size
#undef group
#undef group_dim
#undef group_index
#undef group_size
#undef group_type
#undef gt
#undef gtu
#undef h
#undef h2
#undef halfraw
#undef handle
#undef handle_type
#undef header
#undef header_count
#undef header_names
#undef headers
#undef height
#undef hfunc
#undef high
#undef hmod
#undef hopcount
#undef host
#undef host_function
#undef host_ptr
#undef hst_ptr
#undef i
#undef id
#undef image
#undef imaginary
#undef initial_refcount
#undef instantiate_params
#undef integer
#undef integral_constant
#undef integrated
#undef internal
#undef is_arithmetic
#undef is_coalesced
#undef is_convertible
#undef is_enabled
#undef is_floating_point
#undef is_fnuz
#undef is_inside
#undef is_integral
#undef is_linear
#undef is_normalized
#undef is_same
#undef is_scalar
#undef is_signed
#undef is_standard_layout
#undef is_trivial
#undef is_valid
#undef jit_count
#undef jit_options
#undef jit_values
#undef kernel
#undef kernel_params
#undef kernels
#undef key
#undef kind
#undef kname
#undef lane
#undef lane_at
#undef lane_down
#undef lane_of
#undef lane_up
#undef lane_xor
#undef lanes
#undef lanes_below
#undef lanes_of
#undef largest
#undef launch_params_list
#undef layer
#undef le
#undef least
#undef least_priority
#undef left
#undef len
#undef length
#undef leu
#undef level
#undef level_array
#undef level_bias
#undef levels
#undef library
#undef limit
#undef line
#undef linear
#undef link
#undef linktype
#undef ll
#undef location
#undef location_count
#undef locations
#undef log_buffer
#undef lost
#undef low
#undef lowest
#undef lt
#undef ltu
#undef luid
#undef magnitude
#undef managed
#undef map_info_list
#undef mask
#undef match
#undef match_all
#undef match_any
#undef max_aniso
#undef max_level
#undef max_mip_map_level_clamp
#undef max_mipmap_level
#undef max_width
#undef mem_handle_desc
#undef mem_pool
#undef member
#undef members
#undef memory
#undef memset_params
#undef meta_group_rank
#undef meta_group_size
#undef meta_rank
#undef meta_size
#undef min_bytes_to_hold
#undef min_level
#undef min_mip_map_level_clamp
#undef min_mipmap_level
#undef mip_level
#undef mip_mapped_array
#undef mipmap
#undef mipmap_filter_mode
#undef mipmapped_array
#undef mipmapped_array_desc
#undef mipmaps
#undef miptail
#undef mode
#undef module
#undef most
#undef most_threads
#undef ms
#undef multi_grid_group
#undef name
#undef narrow
#undef native
#undef native_device
#undef ne
#undef near
#undef nearest
#undef nearest_bfloat
#undef neu
#undef next
#undef node
#undef node_params
#undef nodes
#undef noreturn
#undef normalized
#undef nounroll
#undef num_attributes
#undef num_blocks
#undef num_bytes
#undef num_channels
#undef num_dependencies
#undef num_dependent_nodes
#undef num_devices
#undef num_edges
#undef num_ext_sems
#undef num_grids
#undef num_levels
#undef num_mipmap_levels
#undef num_nodes
#undef num_options
#undef num_packed_components
#undef num_root_nodes
#undef num_threads
#undef object
#undef of_lanes
#undef offset
#undef offset_dst
#undef offset_src
#undef on_face
#undef once
#undef one
#undef op
#undef operand
#undef operation
#undef operations
#undef option
#undef option_count
#undef option_values
#undef options
#undef ordinal
#undef original_graph
#undef original_node
#undef os_handle
#undef ostream
#undef other
#undef own
#undef own_lanes
#undef own_rank
#undef p
#undef packed
#undef pad
#undef pair
#undef pair_name
#undef pam
#undef parameters
#undef params
#undef params_array
#undef parent
#undef parent_size
#undef part
#undef parts
#undef path
#undef pattern
#undef pbase
#undef pbias
#undef pci_bus_id
#undef pctx
#undef peer_ctx
#undef peer_device_id
#undef pfm
#undef pfn
#undef pi
#undef pitch
#undef pitched
#undef pitched_dev_ptr
#undef place
#undef places
#undef pmax_ansio
#undef pmax_mipmap_level_clamp
#undef pmin_mipmap_level_clamp
#undef pointer
#undef pool
#undef pool_props
#undef pop_macro
#undef position
#undef predicate
#undef primitive
#undef priority
#undef processors
#undef program
#undef prop
#undef property
#undef psize
#undef ptr
#undef push_macro
#undef rank
#undef rank_in_block
#undef ranks
#undef raw
#undef rd
#undef read
#undef read_lane
#undef real
#undef rebias
#undef redirect
#undef reduce
#undef reference
#undef release
#undef remote
#undef requirements
#undef res
#undef res_desc
#undef res_view_desc
#undef reserved
#undef reserved0
#undef reserved1
#undef reserved2
#undef resource
#undef resources
#undef result
#undef result_out
#undef rn
#undef root_nodes
#undef round_to_bfloat16
#undef row_mask
#undef rtc_traits
#undef ru
#undef run
#undef runtime_version
#undef rz
#undef s
#undef s32
#undef s32_f32
#undef s32_f64
#undef s64
#undef s64_f32
#undef s64_f64
#undef same
#undef sample
#undef saturate
#undef saturation
#undef scaled
#undef scope
#undef seen
#undef seen_from
#undef selectors
#undef self
#undef sem_handle_desc
#undef sh_handle_type
#undef share
#undef shareable_handle
#undef shared
#undef shared_bytes
#undef shared_bytes_for
#undef shared_handle
#undef shared_mem
#undef shared_mem_bytes
#undef shfl
#undef shfl_down
#undef shfl_up
#undef shfl_xor
#undef shift
#undef side
#undef sign
#undef size
#undef size_bytes
#undef sizes
#undef slice_pitch
#undef small
#undef source
#undef spitch
#undef squares
#undef src
#undef src_array
#undef src_device
#undef src_device_id
#undef src_host
#undef src_offset
#undef start
#undef start_event
#undef starts
#undef status
#undef step
#undef steps
#undef sticky
#undef stop
#undef stop_event
#undef stream
#undef subresource
#undef sum
#undef surf_object
#undef surface_object
#undef symbol
#undef symbol_ptr
#undef symbol_status
#undef sync
#undef task
#undef tex
#undef tex_desc
#undef tex_object
#undef tex_ref
#undef texel
#undef texels
#undef texref
#undef texture_object
#undef this_grid
#undef this_multi_grid
#undef this_thread
#undef this_thread_block
#undef thread_block
#undef thread_block_tile
#undef thread_group
#undef thread_idx
#undef thread_index
#undef thread_rank
#undef threads
#undef threads_x
#undef threads_y
#undef threads_z
#undef tile
#undef tile_size
#undef tiled_group
#undef tiled_partition
#undef to
#undef to_float
#undef to_integer
#undef to_port
#undef total
#undef true_type
#undef truncate
#undef truth
#undef two
#undef type
#undef types
#undef u32
#undef u32_f32
#undef u32_f64
#undef u64
#undef u64_f32
#undef u64_f64
#undef ull
#undef unit
#undef unroll
#undef unused
#undef update_result
#undef usage
#undef user_data
#undef uuid
#undef v
#undef val
#undef value
#undef value64
#undef value_type
#undef values
#undef variable
#undef version
#undef visibility
#undef w
#undef w_offset
#undef w_offset_dst
#undef w_offset_src
#undef wanted
#undef warp
#undef warp_group
#undef weak
#undef weight
#undef weights
#undef which
#undef whole
#undef widen
#undef width
#undef width_in_bytes
#undef win32
#undef with
#undef within
#undef words
#undef write
#undef x
#undef x_
#undef xsize
#undef y
#undef y_
#undef ysize
#undef z
#undef z_
#endif

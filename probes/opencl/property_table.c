/* Only the headers' names for later queries are wanted here: no function beyond 1.2 is called. */
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include "probes/opencl/property_table.h"

#define ROW(query, key, type, unit, needs)                                                         \
    {                                                                                              \
        query, PROPERTY_##type, key, unit, needs, NULL                                             \
    }
#define PLAIN(query, key, type) ROW(query, key, type, NULL, NULL)
#define BYTES(query, key) ROW(query, key, NUMBER, "bytes", NULL)
#define NAMED(query, key, type, names, needs)                                                      \
    {                                                                                              \
        query, PROPERTY_##type, key, NULL, needs, names                                            \
    }

static const char *const float_flags[] = {"denormals",     "inf-nan",           "round-to-nearest",
                                          "round-to-zero", "round-to-inf",      "fma",
                                          "soft-float",    "exact-divide-sqrt", NULL};
static const char *const type_flags[] = {"default", "cpu", "gpu", "accelerator", "custom", NULL};
static const char *const queue_flags[] = {"out-of-order", "profiling", NULL};
static const char *const execution_flags[] = {"kernel", "native-kernel", NULL};
static const char *const svm_flags[] = {"coarse-buffer", "fine-buffer", "fine-system", "atomics",
                                        NULL};
static const char *const atomic_flags[] = {"relaxed",
                                           "acquire-release",
                                           "sequentially-consistent",
                                           "work-item",
                                           "work-group",
                                           "device",
                                           "all-devices",
                                           NULL};
static const char *const affinity_flags[] = {"numa", "l4", "l3", "l2", "l1", "next", NULL};
static const char *const enqueue_flags[] = {"supported", "replaceable-default", NULL};
static const char *const cache_types[] = {"none", "read-only", "read-write", NULL};
static const char *const local_types[] = {"none", "local", "global", NULL};

#define NVIDIA "cl_nv_device_attribute_query"
#define AMD "cl_amd_device_attribute_query"
#define INTEL "cl_intel_device_attribute_query"

const struct property opencl_platform_properties[] = {
    PLAIN(CL_PLATFORM_NAME, "name", TEXT),
    PLAIN(CL_PLATFORM_VENDOR, "vendor", TEXT),
    PLAIN(CL_PLATFORM_VERSION, "version", TEXT),
    PLAIN(CL_PLATFORM_PROFILE, "profile", TEXT),
    PLAIN(CL_PLATFORM_EXTENSIONS, "extensions", TEXT),
    ROW(CL_PLATFORM_HOST_TIMER_RESOLUTION, "host_timer_resolution", NUMBER, "ns", "2.1"),
    {0},
};

/* A row's `needs` is judged by the rows above it, so the version and extensions come early. */
const struct property opencl_device_properties[] = {
    PLAIN(CL_DEVICE_NAME, "name", TEXT),
    PLAIN(CL_DEVICE_VENDOR, "vendor", TEXT),
    PLAIN(CL_DEVICE_VENDOR_ID, "vendor_id", HEX),
    NAMED(CL_DEVICE_TYPE, "type", FLAGS, type_flags, NULL),
    PLAIN(CL_DEVICE_VERSION, "version", TEXT),
    PLAIN(CL_DRIVER_VERSION, "driver_version", TEXT),
    PLAIN(CL_DEVICE_OPENCL_C_VERSION, "opencl_c_version", TEXT),
    PLAIN(CL_DEVICE_EXTENSIONS, "extensions", TEXT),
    PLAIN(CL_DEVICE_PROFILE, "profile", TEXT),
    ROW(CL_DEVICE_NUMERIC_VERSION, "numeric_version", VERSION, NULL, "3.0"),
    ROW(CL_DEVICE_OPENCL_C_ALL_VERSIONS, "opencl_c_all_versions", NAMED_VERSIONS, NULL, "3.0"),
    ROW(CL_DEVICE_OPENCL_C_FEATURES, "opencl_c_features", NAMED_VERSIONS, NULL, "3.0"),
    ROW(CL_DEVICE_EXTENSIONS_WITH_VERSION, "extensions_with_version", NAMED_VERSIONS, NULL, "3.0"),
    ROW(CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED, "latest_conformance_version_passed", TEXT,
        NULL, "3.0"),
    PLAIN(CL_DEVICE_AVAILABLE, "available", BOOL),
    PLAIN(CL_DEVICE_COMPILER_AVAILABLE, "compiler_available", BOOL),
    ROW(CL_DEVICE_LINKER_AVAILABLE, "linker_available", BOOL, NULL, "1.2"),

    PLAIN(CL_DEVICE_MAX_COMPUTE_UNITS, "max_compute_units", NUMBER),
    ROW(CL_DEVICE_MAX_CLOCK_FREQUENCY, "max_clock_frequency", NUMBER, "MHz", NULL),
    PLAIN(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, "max_work_item_dimensions", NUMBER),
    PLAIN(CL_DEVICE_MAX_WORK_ITEM_SIZES, "max_work_item_sizes", SIZES),
    PLAIN(CL_DEVICE_MAX_WORK_GROUP_SIZE, "max_work_group_size", NUMBER),
    ROW(CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, "preferred_work_group_size_multiple", NUMBER,
        NULL, "3.0"),
    ROW(CL_DEVICE_MAX_NUM_SUB_GROUPS, "max_num_sub_groups", NUMBER, NULL, "2.1"),
    ROW(CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, "sub_group_independent_forward_progress",
        BOOL, NULL, "2.1"),
    ROW(CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT, "non_uniform_work_group_support", BOOL, NULL,
        "3.0"),
    ROW(CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT,
        "work_group_collective_functions_support", BOOL, NULL, "3.0"),
    ROW(CL_DEVICE_PARTITION_MAX_SUB_DEVICES, "partition_max_sub_devices", NUMBER, NULL, "1.2"),
    ROW(CL_DEVICE_PARTITION_PROPERTIES, "partition_properties", PARTITIONS, NULL, "1.2"),
    NAMED(CL_DEVICE_PARTITION_AFFINITY_DOMAIN, "partition_affinity_domain", FLAGS, affinity_flags,
          "1.2"),

    PLAIN(CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, "preferred_vector_width_char", NUMBER),
    PLAIN(CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT, "preferred_vector_width_short", NUMBER),
    PLAIN(CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT, "preferred_vector_width_int", NUMBER),
    PLAIN(CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG, "preferred_vector_width_long", NUMBER),
    PLAIN(CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, "preferred_vector_width_half", NUMBER),
    PLAIN(CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT, "preferred_vector_width_float", NUMBER),
    PLAIN(CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, "preferred_vector_width_double", NUMBER),
    PLAIN(CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR, "native_vector_width_char", NUMBER),
    PLAIN(CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT, "native_vector_width_short", NUMBER),
    PLAIN(CL_DEVICE_NATIVE_VECTOR_WIDTH_INT, "native_vector_width_int", NUMBER),
    PLAIN(CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG, "native_vector_width_long", NUMBER),
    PLAIN(CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF, "native_vector_width_half", NUMBER),
    PLAIN(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, "native_vector_width_float", NUMBER),
    PLAIN(CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE, "native_vector_width_double", NUMBER),
    NAMED(CL_DEVICE_HALF_FP_CONFIG, "half_fp_config", FLAGS, float_flags, "cl_khr_fp16"),
    NAMED(CL_DEVICE_SINGLE_FP_CONFIG, "single_fp_config", FLAGS, float_flags, NULL),
    NAMED(CL_DEVICE_DOUBLE_FP_CONFIG, "double_fp_config", FLAGS, float_flags, "cl_khr_fp64"),

    ROW(CL_DEVICE_ADDRESS_BITS, "address_bits", NUMBER, "bits", NULL),
    PLAIN(CL_DEVICE_ENDIAN_LITTLE, "endian_little", BOOL),
    BYTES(CL_DEVICE_GLOBAL_MEM_SIZE, "global_mem_size"),
    BYTES(CL_DEVICE_MAX_MEM_ALLOC_SIZE, "max_mem_alloc_size"),
    PLAIN(CL_DEVICE_ERROR_CORRECTION_SUPPORT, "error_correction_support", BOOL),
    PLAIN(CL_DEVICE_HOST_UNIFIED_MEMORY, "host_unified_memory", BOOL),
    NAMED(CL_DEVICE_SVM_CAPABILITIES, "svm_capabilities", FLAGS, svm_flags, "2.0"),
    BYTES(CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE, "min_data_type_align_size"),
    ROW(CL_DEVICE_MEM_BASE_ADDR_ALIGN, "mem_base_addr_align", NUMBER, "bits", NULL),
    ROW(CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT, "preferred_platform_atomic_alignment",
        NUMBER, "bytes", "2.0"),
    ROW(CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT, "preferred_global_atomic_alignment", NUMBER,
        "bytes", "2.0"),
    ROW(CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT, "preferred_local_atomic_alignment", NUMBER,
        "bytes", "2.0"),
    NAMED(CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES, "atomic_memory_capabilities", FLAGS, atomic_flags,
          "3.0"),
    NAMED(CL_DEVICE_ATOMIC_FENCE_CAPABILITIES, "atomic_fence_capabilities", FLAGS, atomic_flags,
          "3.0"),
    ROW(CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, "max_global_variable_size", NUMBER, "bytes", "2.0"),
    ROW(CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE, "global_variable_preferred_total_size",
        NUMBER, "bytes", "2.0"),
    NAMED(CL_DEVICE_GLOBAL_MEM_CACHE_TYPE, "global_mem_cache_type", CHOICE, cache_types, NULL),
    BYTES(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, "global_mem_cache_size"),
    BYTES(CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, "global_mem_cacheline_size"),
    NAMED(CL_DEVICE_LOCAL_MEM_TYPE, "local_mem_type", CHOICE, local_types, NULL),
    BYTES(CL_DEVICE_LOCAL_MEM_SIZE, "local_mem_size"),
    PLAIN(CL_DEVICE_MAX_CONSTANT_ARGS, "max_constant_args", NUMBER),
    BYTES(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, "max_constant_buffer_size"),
    BYTES(CL_DEVICE_MAX_PARAMETER_SIZE, "max_parameter_size"),
    ROW(CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT, "generic_address_space_support", BOOL, NULL,
        "3.0"),

    PLAIN(CL_DEVICE_IMAGE_SUPPORT, "image_support", BOOL),
    PLAIN(CL_DEVICE_MAX_SAMPLERS, "max_samplers", NUMBER),
    ROW(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, "image_max_buffer_size", NUMBER, "pixels", "1.2"),
    ROW(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, "image_max_array_size", NUMBER, NULL, "1.2"),
    ROW(CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT, "image_base_address_alignment", NUMBER, "pixels",
        "2.0"),
    ROW(CL_DEVICE_IMAGE_PITCH_ALIGNMENT, "image_pitch_alignment", NUMBER, "pixels", "2.0"),
    ROW(CL_DEVICE_IMAGE2D_MAX_WIDTH, "image2d_max_width", NUMBER, "pixels", NULL),
    ROW(CL_DEVICE_IMAGE2D_MAX_HEIGHT, "image2d_max_height", NUMBER, "pixels", NULL),
    ROW(CL_DEVICE_IMAGE3D_MAX_WIDTH, "image3d_max_width", NUMBER, "pixels", NULL),
    ROW(CL_DEVICE_IMAGE3D_MAX_HEIGHT, "image3d_max_height", NUMBER, "pixels", NULL),
    ROW(CL_DEVICE_IMAGE3D_MAX_DEPTH, "image3d_max_depth", NUMBER, "pixels", NULL),
    PLAIN(CL_DEVICE_MAX_READ_IMAGE_ARGS, "max_read_image_args", NUMBER),
    PLAIN(CL_DEVICE_MAX_WRITE_IMAGE_ARGS, "max_write_image_args", NUMBER),
    ROW(CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS, "max_read_write_image_args", NUMBER, NULL, "2.0"),
    ROW(CL_DEVICE_PIPE_SUPPORT, "pipe_support", BOOL, NULL, "3.0"),
    ROW(CL_DEVICE_MAX_PIPE_ARGS, "max_pipe_args", NUMBER, NULL, "2.0"),
    ROW(CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS, "pipe_max_active_reservations", NUMBER, NULL,
        "2.0"),
    ROW(CL_DEVICE_PIPE_MAX_PACKET_SIZE, "pipe_max_packet_size", NUMBER, "bytes", "2.0"),

    NAMED(CL_DEVICE_QUEUE_ON_HOST_PROPERTIES, "queue_on_host_properties", FLAGS, queue_flags, NULL),
    NAMED(CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES, "device_enqueue_capabilities", FLAGS,
          enqueue_flags, "3.0"),
    NAMED(CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES, "queue_on_device_properties", FLAGS, queue_flags,
          "2.0"),
    ROW(CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE, "queue_on_device_preferred_size", NUMBER, "bytes",
        "2.0"),
    ROW(CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, "queue_on_device_max_size", NUMBER, "bytes", "2.0"),
    ROW(CL_DEVICE_MAX_ON_DEVICE_QUEUES, "max_on_device_queues", NUMBER, NULL, "2.0"),
    ROW(CL_DEVICE_MAX_ON_DEVICE_EVENTS, "max_on_device_events", NUMBER, NULL, "2.0"),
    ROW(CL_DEVICE_PREFERRED_INTEROP_USER_SYNC, "preferred_interop_user_sync", BOOL, NULL, "1.2"),
    ROW(CL_DEVICE_PROFILING_TIMER_RESOLUTION, "profiling_timer_resolution", NUMBER, "ns", NULL),
    NAMED(CL_DEVICE_EXECUTION_CAPABILITIES, "execution_capabilities", FLAGS, execution_flags, NULL),
    ROW(CL_DEVICE_IL_VERSION, "il_version", TEXT, NULL, "2.1"),
    ROW(CL_DEVICE_ILS_WITH_VERSION, "ils_with_version", NAMED_VERSIONS, NULL, "3.0"),
    ROW(CL_DEVICE_PRINTF_BUFFER_SIZE, "printf_buffer_size", NUMBER, "bytes", "1.2"),
    ROW(CL_DEVICE_BUILT_IN_KERNELS, "built_in_kernels", TEXT, NULL, "1.2"),
    ROW(CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION, "built_in_kernels_with_version", NAMED_VERSIONS,
        NULL, "3.0"),

    ROW(CL_DEVICE_PCI_BUS_INFO_KHR, "pci_address", PCI, NULL, "cl_khr_pci_bus_info"),

    ROW(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, "compute_capability_major_nv", NUMBER, NULL, NVIDIA),
    ROW(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, "compute_capability_minor_nv", NUMBER, NULL, NVIDIA),
    ROW(CL_DEVICE_REGISTERS_PER_BLOCK_NV, "registers_per_block_nv", NUMBER, NULL, NVIDIA),
    ROW(CL_DEVICE_WARP_SIZE_NV, "warp_size_nv", NUMBER, NULL, NVIDIA),
    ROW(CL_DEVICE_GPU_OVERLAP_NV, "gpu_overlap_nv", BOOL, NULL, NVIDIA),
    ROW(CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV, "kernel_exec_timeout_nv", BOOL, NULL, NVIDIA),
    ROW(CL_DEVICE_INTEGRATED_MEMORY_NV, "integrated_memory_nv", BOOL, NULL, NVIDIA),
    /* The headers have no names for the next four. */
    ROW(0x4007, "async_engine_count_nv", NUMBER, NULL, NVIDIA),
    ROW(0x4008, "pci_bus_id_nv", NUMBER, NULL, NVIDIA),
    ROW(0x4009, "pci_slot_id_nv", NUMBER, NULL, NVIDIA),
    ROW(0x400A, "pci_domain_id_nv", NUMBER, NULL, NVIDIA),

    ROW(CL_DEVICE_BOARD_NAME_AMD, "board_name_amd", TEXT, NULL, AMD),
    ROW(CL_DEVICE_TOPOLOGY_AMD, "topology_amd", PCI_AMD, NULL, AMD),
    ROW(CL_DEVICE_PCIE_ID_AMD, "pcie_id_amd", HEX, NULL, AMD),
    ROW(CL_DEVICE_GLOBAL_FREE_MEMORY_AMD, "global_free_memory_kib_amd", SIZES, NULL, AMD),
    ROW(CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD, "simd_per_compute_unit_amd", NUMBER, NULL, AMD),
    ROW(CL_DEVICE_SIMD_WIDTH_AMD, "simd_width_amd", NUMBER, NULL, AMD),
    ROW(CL_DEVICE_SIMD_INSTRUCTION_WIDTH_AMD, "simd_instruction_width_amd", NUMBER, NULL, AMD),
    ROW(CL_DEVICE_WAVEFRONT_WIDTH_AMD, "wavefront_width_amd", NUMBER, NULL, AMD),
    ROW(CL_DEVICE_GLOBAL_MEM_CHANNELS_AMD, "global_mem_channels_amd", NUMBER, NULL, AMD),
    ROW(CL_DEVICE_GLOBAL_MEM_CHANNEL_BANKS_AMD, "global_mem_channel_banks_amd", NUMBER, NULL, AMD),
    ROW(CL_DEVICE_GLOBAL_MEM_CHANNEL_BANK_WIDTH_AMD, "global_mem_channel_bank_width_amd", NUMBER,
        "bytes", AMD),
    ROW(CL_DEVICE_LOCAL_MEM_SIZE_PER_COMPUTE_UNIT_AMD, "local_mem_size_per_compute_unit_amd",
        NUMBER, "bytes", AMD),
    ROW(CL_DEVICE_LOCAL_MEM_BANKS_AMD, "local_mem_banks_amd", NUMBER, NULL, AMD),
    ROW(CL_DEVICE_THREAD_TRACE_SUPPORTED_AMD, "thread_trace_supported_amd", BOOL, NULL, AMD),
    ROW(CL_DEVICE_GFXIP_MAJOR_AMD, "gfxip_major_amd", NUMBER, NULL, AMD),
    ROW(CL_DEVICE_GFXIP_MINOR_AMD, "gfxip_minor_amd", NUMBER, NULL, AMD),
    ROW(CL_DEVICE_AVAILABLE_ASYNC_QUEUES_AMD, "available_async_queues_amd", NUMBER, NULL, AMD),
    ROW(CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_AMD, "preferred_work_group_size_amd", NUMBER, NULL,
        AMD),
    ROW(CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD, "max_work_group_size_amd", NUMBER, NULL, AMD),
    ROW(CL_DEVICE_PREFERRED_CONSTANT_BUFFER_SIZE_AMD, "preferred_constant_buffer_size_amd", NUMBER,
        "bytes", AMD),

    ROW(CL_DEVICE_IP_VERSION_INTEL, "ip_version_intel", HEX, NULL, INTEL),
    ROW(CL_DEVICE_ID_INTEL, "id_intel", HEX, NULL, INTEL),
    ROW(CL_DEVICE_NUM_SLICES_INTEL, "num_slices_intel", NUMBER, NULL, INTEL),
    ROW(CL_DEVICE_NUM_SUB_SLICES_PER_SLICE_INTEL, "num_sub_slices_per_slice_intel", NUMBER, NULL,
        INTEL),
    ROW(CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL, "num_eus_per_sub_slice_intel", NUMBER, NULL, INTEL),
    ROW(CL_DEVICE_NUM_THREADS_PER_EU_INTEL, "num_threads_per_eu_intel", NUMBER, NULL, INTEL),
    ROW(CL_DEVICE_FEATURE_CAPABILITIES_INTEL, "feature_capabilities_intel", HEX, NULL, INTEL),
    ROW(CL_DEVICE_SUB_GROUP_SIZES_INTEL, "sub_group_sizes_intel", SIZES, NULL,
        "cl_intel_required_subgroup_size"),
    {0},
};

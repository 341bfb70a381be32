/* NVTX: names for the phases of a program. The report adds up the kernels that were launched inside each range. */
#ifndef NVTX_VERSION
#define NVTX_VERSION 3

#include <stddef.h>
#include <stdint.h>

#include "../warpscope_host/macros.h"

#define NVTX_API
#define NVTX_SUCCESS 0
#define NVTX_FAIL 1
#define NVTX_NO_PUSH_POP_TRACKING (-2)
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxEventAttributes_t))
#define NVTX_RESOURCE_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxResourceAttributes_t))

typedef uint64_t nvtxRangeId_t;
typedef struct nvtxDomainRegistration_st* nvtxDomainHandle_t;
typedef struct nvtxStringRegistration_st* nvtxStringHandle_t;
typedef struct nvtxResourceHandle* nvtxResourceHandle_t;

typedef enum { NVTX_COLOR_UNKNOWN, NVTX_COLOR_ARGB } nvtxColorType_t;
typedef enum {
  NVTX_MESSAGE_UNKNOWN,
  NVTX_MESSAGE_TYPE_ASCII,
  NVTX_MESSAGE_TYPE_UNICODE,
  NVTX_MESSAGE_TYPE_REGISTERED
} nvtxMessageType_t;
typedef enum {
  NVTX_PAYLOAD_UNKNOWN,
  NVTX_PAYLOAD_TYPE_UNSIGNED_INT64,
  NVTX_PAYLOAD_TYPE_INT64,
  NVTX_PAYLOAD_TYPE_DOUBLE,
  NVTX_PAYLOAD_TYPE_UNSIGNED_INT32,
  NVTX_PAYLOAD_TYPE_INT32,
  NVTX_PAYLOAD_TYPE_FLOAT
} nvtxPayloadType_t;
typedef enum {
  NVTX_RESOURCE_TYPE_UNKNOWN,
  NVTX_RESOURCE_TYPE_GENERIC_POINTER = 0x10001,
  NVTX_RESOURCE_TYPE_GENERIC_HANDLE,
  NVTX_RESOURCE_TYPE_GENERIC_THREAD_NATIVE,
  NVTX_RESOURCE_TYPE_GENERIC_THREAD_POSIX
} nvtxResourceGenericType_t;

typedef union {
  const char* ascii;
  const wchar_t* unicode;
  nvtxStringHandle_t registered;
} nvtxMessageValue_t;

typedef struct nvtxEventAttributes_v2 {
  uint16_t version, size;
  uint32_t category;
  int32_t colorType;
  uint32_t color;
  int32_t payloadType, reserved0;
  union payload_t {
    uint64_t ullValue;
    int64_t llValue;
    double dValue;
    uint32_t uiValue;
    int32_t iValue;
    float fValue;
  } payload;
  int32_t messageType;
  nvtxMessageValue_t message;
} nvtxEventAttributes_t;

typedef struct {
  uint16_t version, size;
  int32_t identifierType;
  union {
    const void* pValue;
    uint64_t ullValue;
  } identifier;
  int32_t messageType;
  nvtxMessageValue_t message;
} nvtxResourceAttributes_t;

WARPSCOPE_BEGIN_C
/* A pushed range belongs to its thread, and a started one to the whole process. */
int nvtxRangePushA(const char* name);
int nvtxRangePushW(const wchar_t* name);
int nvtxRangePushEx(const nvtxEventAttributes_t* range);
int nvtxRangePop(void);
int nvtxDomainRangePushEx(nvtxDomainHandle_t domain, const nvtxEventAttributes_t* range);
int nvtxDomainRangePop(nvtxDomainHandle_t domain);
nvtxRangeId_t nvtxRangeStartA(const char* name);
nvtxRangeId_t nvtxRangeStartW(const wchar_t* name);
nvtxRangeId_t nvtxRangeStartEx(const nvtxEventAttributes_t* range);
void nvtxRangeEnd(nvtxRangeId_t range);
nvtxRangeId_t nvtxDomainRangeStartEx(nvtxDomainHandle_t domain, const nvtxEventAttributes_t* range);
void nvtxDomainRangeEnd(nvtxDomainHandle_t domain, nvtxRangeId_t range);

nvtxDomainHandle_t nvtxDomainCreateA(const char* name);
nvtxDomainHandle_t nvtxDomainCreateW(const wchar_t* name);
nvtxStringHandle_t nvtxDomainRegisterStringA(nvtxDomainHandle_t domain, const char* text);
nvtxStringHandle_t nvtxDomainRegisterStringW(nvtxDomainHandle_t domain, const wchar_t* text);
WARPSCOPE_END_C

/* The report has no place for marks, or for the names of anything but ranges. */
#define WARPSCOPE_NVTX_UNUSED __attribute__((__unused__))
#define WARPSCOPE_NVTX_IGNORED(name, ...) \
  static __inline__ WARPSCOPE_NVTX_UNUSED void name(__VA_ARGS__ last WARPSCOPE_NVTX_UNUSED) {}
#define WARPSCOPE_NVTX_NAMING(name, ...)                                                \
  WARPSCOPE_NVTX_IGNORED(name##A, __VA_ARGS__ named WARPSCOPE_NVTX_UNUSED, const char*) \
  WARPSCOPE_NVTX_IGNORED(name##W, __VA_ARGS__ named WARPSCOPE_NVTX_UNUSED, const wchar_t*)

WARPSCOPE_NVTX_IGNORED(nvtxInitialize, const void*)
WARPSCOPE_NVTX_IGNORED(nvtxMarkA, const char*)
WARPSCOPE_NVTX_IGNORED(nvtxMarkW, const wchar_t*)
WARPSCOPE_NVTX_IGNORED(nvtxMarkEx, const nvtxEventAttributes_t*)
WARPSCOPE_NVTX_IGNORED(nvtxDomainMarkEx, nvtxDomainHandle_t domain WARPSCOPE_NVTX_UNUSED, const nvtxEventAttributes_t*)
WARPSCOPE_NVTX_IGNORED(nvtxDomainDestroy, nvtxDomainHandle_t)
WARPSCOPE_NVTX_IGNORED(nvtxDomainResourceDestroy, nvtxResourceHandle_t)
WARPSCOPE_NVTX_NAMING(nvtxNameOsThread, uint32_t)
WARPSCOPE_NVTX_NAMING(nvtxNameCategory, uint32_t)
WARPSCOPE_NVTX_NAMING(nvtxDomainNameCategory, nvtxDomainHandle_t domain WARPSCOPE_NVTX_UNUSED, uint32_t)
static __inline__ WARPSCOPE_NVTX_UNUSED nvtxResourceHandle_t nvtxDomainResourceCreate(
    nvtxDomainHandle_t domain WARPSCOPE_NVTX_UNUSED, nvtxResourceAttributes_t* resource WARPSCOPE_NVTX_UNUSED) {
  return NULL;
}

#define nvtxMark nvtxMarkA
#define nvtxRangePush nvtxRangePushA
#define nvtxRangeStart nvtxRangeStartA
#define nvtxDomainCreate nvtxDomainCreateA
#define nvtxDomainRegisterString nvtxDomainRegisterStringA
#define nvtxNameOsThread nvtxNameOsThreadA
#define nvtxNameCategory nvtxNameCategoryA
#define nvtxDomainNameCategory nvtxDomainNameCategoryA

#endif

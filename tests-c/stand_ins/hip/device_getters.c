#include "device_getters.h"

#include <ceed-impl.h>

// The CPU's own callbacks, which are the same for every object.
static struct Ceed_private on_ceed;
static struct CeedElemRestriction_private on_restriction;
static struct CeedQFunctionContext_private on_context;

#define FROM_HOST(name, Object, Result, callback)                                                  \
  static int name(Object object, CeedMemType type, Result result) {                                \
    (void)type;                                                                                    \
    return callback(object, CEED_MEM_HOST, result);                                                \
  }
FROM_HOST(get_offsets, CeedElemRestriction, const CeedInt **, on_restriction.GetOffsets)
FROM_HOST(get_orients, CeedElemRestriction, const bool **, on_restriction.GetOrientations)
FROM_HOST(get_curl, CeedElemRestriction, const CeedInt8 **, on_restriction.GetCurlOrientations)
FROM_HOST(get_data, CeedQFunctionContext, void *, on_context.GetData)
FROM_HOST(get_data_read, CeedQFunctionContext, void *, on_context.GetDataRead)

static int set_data(CeedQFunctionContext context, CeedMemType type, CeedCopyMode mode, void *data) {
  (void)type;
  return on_context.SetData(context, CEED_MEM_HOST, mode, data);
}

#define REPLACE(object, saved, slot, function)                                                     \
  ((saved).slot = (object)->slot, (object)->slot = function)

static int create_restriction(CeedMemType type, CeedCopyMode mode, const CeedInt *offsets,
                              const bool *orients, const CeedInt8 *curl_orients,
                              CeedElemRestriction restriction) {
  CeedCall(on_ceed.ElemRestrictionCreate(type, mode, offsets, orients, curl_orients, restriction));
  REPLACE(restriction, on_restriction, GetOffsets, get_offsets);
  REPLACE(restriction, on_restriction, GetOrientations, get_orients);
  REPLACE(restriction, on_restriction, GetCurlOrientations, get_curl);
  return CEED_ERROR_SUCCESS;
}

static int create_context(CeedQFunctionContext context) {
  CeedCall(on_ceed.QFunctionContextCreate(context));
  REPLACE(context, on_context, SetData, set_data);
  REPLACE(context, on_context, GetData, get_data);
  REPLACE(context, on_context, GetDataRead, get_data_read);
  return CEED_ERROR_SUCCESS;
}

void stand_in_add_device_getters(Ceed cpu) {
  REPLACE(cpu, on_ceed, ElemRestrictionCreate, create_restriction);
  REPLACE(cpu, on_ceed, ElemRestrictionCreateAtPoints, create_restriction);
  REPLACE(cpu, on_ceed, QFunctionContextCreate, create_context);
}

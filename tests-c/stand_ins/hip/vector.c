#include "vector.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  CeedScalar *array, *owned;
  size_t bytes;
} Storage;

static Storage *storage_of(CeedVector vector) {
  Storage *storage = NULL;
  CeedVectorGetData(vector, &storage);
  return storage;
}

static int has_valid_array(CeedVector vector, bool *answer) {
  return *answer = storage_of(vector)->array, CEED_ERROR_SUCCESS;
}

static int has_borrowed_array(CeedVector vector, CeedMemType type, bool *answer) {
  (void)type;
  const Storage *storage = storage_of(vector);
  return *answer = storage->array && storage->array != storage->owned, CEED_ERROR_SUCCESS;
}

static int get_array(CeedVector vector, CeedMemType type, CeedScalar **array) {
  (void)type;
  Storage *storage = storage_of(vector);
  if (!storage->array && !storage->owned && !(storage->owned = calloc(1, storage->bytes + 1)))
    abort();
  if (!storage->array) storage->array = storage->owned;
  return *array = storage->array, CEED_ERROR_SUCCESS;
}

static int set_array(CeedVector vector, CeedMemType type, CeedCopyMode mode, CeedScalar *array) {
  Storage *storage = storage_of(vector);
  if (mode == CEED_OWN_POINTER) {
    free(storage->owned);
    storage->owned = array;
  }
  storage->array = mode == CEED_COPY_VALUES ? NULL : array;
  CeedScalar *place;
  CeedCall(get_array(vector, type, &place));
  if (array && array != place) memcpy(place, array, storage->bytes);
  return CEED_ERROR_SUCCESS;
}

static int take_array(CeedVector vector, CeedMemType type, CeedScalar **array) {
  CeedCall(get_array(vector, type, array));
  return storage_of(vector)->array = NULL, CEED_ERROR_SUCCESS;
}

static int destroy(CeedVector vector) {
  free(storage_of(vector)->owned);
  free(storage_of(vector));
  return CEED_ERROR_SUCCESS;
}

int stand_in_vector_create(CeedSize length, CeedVector vector) {
  Ceed ceed;
  Storage *storage = malloc(sizeof *storage);
  if (!storage) abort();
  *storage = (Storage){.bytes = length * sizeof(CeedScalar)};
  CeedCall(CeedVectorSetData(vector, storage));
  CeedCall(CeedVectorGetCeed(vector, &ceed));
#define SET(name, function) CeedCall(CeedSetBackendFunction(ceed, "Vector", vector, name, function))
  SET("HasValidArray", has_valid_array);
  SET("HasBorrowedArrayOfType", has_borrowed_array);
  SET("SetArray", set_array);
  SET("TakeArray", take_array);
  SET("GetArray", get_array);
  SET("GetArrayRead", get_array);
  SET("GetArrayWrite", get_array);
  SET("Destroy", destroy);
  return CEED_VERSION_GE(0, 13, 0) ? CeedDestroy(&ceed) : CEED_ERROR_SUCCESS;
}

// MATLAB's formats 5 to 7, which matio opens and describes.

#include <algorithm>
#include <utility>

#include <matio.h>

#include "miniapp/arrays/input_file.hpp"
#include "miniapp/arrays/matlab.hpp"
#include "miniapp/arrays/matlab_elements.hpp"
#include "miniapp/arrays/storage.hpp"
#include "miniapp/model/names.hpp"

namespace miniapp::arrays {
namespace {

using Variable = std::shared_ptr<matvar_t>;

/// matio reports damage only to its log, and may still return a variable.
std::string& complaint() {
  static std::string text;
  return text;
}

/// matio's versions differ in whether the text is const.
template <class Character>
void keep_complaint(int /*level*/, Character* message) {
  if (complaint().empty()) complaint() = message;
}

void require_no_complaint(bool failed = false) {
  const std::string text = std::exchange(complaint(), "");
  if (failed || !text.empty())
    refuse_matlab(text.empty() ? "matio cannot read it" : in_quotes(text));
}

/// A variable, or a field of a struct at any depth.
struct Member {
  std::string name;
  matvar_t* info;
  MatlabElements::Route route;
};

void list_members(const Member& member, std::vector<Member>& members) {
  const matvar_t& info = *member.info;
  const bool is_one_struct =
      info.class_type == MAT_C_STRUCT && info.data != nullptr &&
      std::all_of(info.dims, info.dims + info.rank, [](std::size_t n) { return n == 1; });
  members.push_back(member);
  if (!is_one_struct) return;
  char* const* const names = Mat_VarGetStructFieldnames(member.info);
  for (std::size_t i = 0; names != nullptr && i < Mat_VarGetNumberOfFields(member.info); ++i) {
    Member field{member.name + "." + names[i], Mat_VarGetStructFieldByIndex(member.info, i, 0),
                 member.route};
    field.route.push_back(i);
    if (field.info != nullptr) list_members(field, members);
  }
}

std::shared_ptr<Array> read_member(const MatlabElements& elements, const Member& member) {
  const matvar_t& info = *member.info;
  if (info.isComplex != 0) refuse_complex();
  if (info.class_type == MAT_C_EMPTY) return array_of({0, 0}, {});
  if (info.rank < 1) refuse_matlab("the array's extents cannot be read");
  const Shape shape(info.dims, info.dims + info.rank);
  if (checked_size(shape) == 0) return array_of(shape, {});
  if (info.class_type == MAT_C_SPARSE) return elements.sparse_values_of(member.route, shape);
  auto array = elements.values_of(member.route, shape);
  // MATLAB stores whole numbers in the narrowest type that holds them.
  const Holder stored = array->holder;
  if (info.class_type == MAT_C_DOUBLE) describe_type(*array, H5T_NATIVE_DOUBLE);
  if (info.class_type == MAT_C_SINGLE) describe_type(*array, H5T_NATIVE_FLOAT);
  array->holder = std::max(array->holder, stored);
  return array;
}

}  // namespace

std::shared_ptr<Array> open_matlab5(const Request& request) {
  complaint().clear();
  Mat_LogInitFunc("miniapp", keep_complaint);
  const std::unique_ptr<mat_t, int (*)(mat_t*)> mat(Mat_Open(request.path.c_str(), MAT_ACC_RDONLY),
                                                    Mat_Close);
  require_no_complaint(!mat || Mat_GetVersion(mat.get()) != MAT_FT_MAT5);
  const MatlabElements elements(std::make_shared<const InputFile>(request.path));

  std::vector<Variable> variables;
  std::vector<Member> members;
  while (const Variable info{Mat_VarReadNextInfo(mat.get()), Mat_VarFree}) {
    if (info->name != nullptr && *info->name != '\0')
      list_members({info->name, info.get(), {variables.size()}}, members);
    variables.push_back(info);
  }
  // matio also complains of objects that it only skips.
  if (members.empty()) require_no_complaint();
  MatlabNames names;
  for (const Member& member : members) {
    const matio_classes kind = member.info->class_type;
    names.add(member.name, (kind >= MAT_C_SPARSE && kind <= MAT_C_UINT64) || kind == MAT_C_EMPTY);
  }
  const Member& member = members[names.choose(request.name)];
  auto array = read_member(elements, member);
  array->label = member.name;
  return array;
}

}  // namespace miniapp::arrays

"""A tree-sitter query for each language. They share one vocabulary, so that one extractor serves all.

@name      any identifier                 @binding   a parameter or a local variable
@member    one after a dot or `::`        @import    a whole import statement
@call      one that is called             @export    a name that JavaScript exports as the default
@base      a class that is inherited      @tokens    the arguments of a Rust macro
@receiver  a Go method's `(s *Server)`    @hint      the type of a variable, or the class that it is made from

A capture named for a `Definition.kind` marks a name whose parent node is the whole definition.
"""

from functools import cache
from importlib import import_module

from tree_sitter import Language, Query

_PYTHON = """
(identifier) @name
(attribute attribute: (_) @member)
(call function: [(identifier) @call (attribute attribute: (_) @call)])
(decorator [(identifier) @call (attribute attribute: (_) @call)])
(function_definition name: (_) @function)
(class_definition name: (_) @class)
(class_definition superclasses: (_ [(identifier) @base (attribute) @base (subscript value: (_) @base)]))
(assignment left: (identifier) @variable)
(type_alias_statement . (type (identifier) @variable))
(pattern_list (identifier) @variable)
(parameters (identifier) @binding)
(lambda_parameters (identifier) @binding)
(typed_parameter . (identifier) @binding)
(default_parameter name: (identifier) @binding)
(typed_default_parameter name: (_) @binding)
(for_statement left: (identifier) @binding)
(for_in_clause left: (identifier) @binding)
(named_expression name: (_) @binding)
(as_pattern_target (identifier) @binding)
(typed_parameter . (identifier) type: (type [(identifier) (attribute)] @hint))
(typed_default_parameter type: (type [(identifier) (attribute)] @hint))
(assignment left: (identifier) type: (type [(identifier) (attribute)] @hint))
(assignment left: (identifier) !type right: (call function: [(identifier) (attribute)] @hint))
[(import_statement) (import_from_statement)] @import
"""

_SCRIPT = """
[(identifier) (property_identifier) (private_property_identifier) (shorthand_property_identifier)
 (shorthand_property_identifier_pattern) (this) (super)] @name
(member_expression property: (_) @member)
(call_expression function: [(identifier) @call (member_expression property: (_) @call)])
(new_expression constructor: [(identifier) @call (member_expression property: (_) @call)])
(decorator (identifier) @call)
(function_declaration name: (_) @function)
(generator_function_declaration name: (_) @function)
(function_expression name: (_) @function)
(method_definition name: [(property_identifier) (private_property_identifier)] @function)
(variable_declarator name: (identifier) @function value: [(arrow_function) (function_expression)])
(object (method_definition name: (property_identifier) @property))
(pair key: (property_identifier) @property value: [(arrow_function) (function_expression)])
(assignment_expression
  left: (member_expression property: (_) @property) right: [(arrow_function) (function_expression)])
(class_declaration name: (_) @class)
(class name: (_) @class)
(variable_declarator name: (identifier) @binding)
(program [(lexical_declaration (variable_declarator name: (identifier) @value))
          (variable_declaration (variable_declarator name: (identifier) @value))])
(export_statement declaration: (_ (variable_declarator name: (identifier) @value)))
(arrow_function parameter: (_) @binding)
(for_in_statement kind: _ left: (identifier) @binding)
(variable_declarator name: (identifier) . value: (new_expression constructor: (identifier) @hint))
(shorthand_property_identifier_pattern) @binding
(import_statement) @import
(export_statement source: (_)) @import
(variable_declarator value: (call_expression function: (identifier) @_f (#eq? @_f "require"))) @import
(export_statement "default" [(identifier) @export (function_declaration name: (_) @export)
                             (class_declaration name: (_) @export)])
"""
_JSX = """
(jsx_opening_element name: [(identifier) @call (member_expression property: (_) @call)])
(jsx_self_closing_element name: [(identifier) @call (member_expression property: (_) @call)])
"""
_JAVASCRIPT = """
(field_definition property: [(property_identifier) (private_property_identifier)] @value)
(formal_parameters (identifier) @binding)
(class_heritage [(identifier) (member_expression)] @base)
"""
_TYPESCRIPT = """
(type_identifier) @name
(nested_type_identifier name: (_) @member)
(function_signature name: (_) @function)
(method_signature name: (property_identifier) @function)
(abstract_method_signature name: (property_identifier) @function)
(abstract_class_declaration name: (_) @class)
(interface_declaration name: (_) @class)
(enum_declaration name: (_) @class)
(internal_module name: (identifier) @class)
(type_alias_declaration name: (_) @variable)
(public_field_definition name: [(property_identifier) (private_property_identifier)] @value)
(required_parameter pattern: (identifier) @binding)
(optional_parameter pattern: (identifier) @binding)
(required_parameter pattern: (identifier) type: (_ [(type_identifier) (generic_type)] @hint))
(variable_declarator name: (identifier) type: (_ [(type_identifier) (generic_type)] @hint))
(public_field_definition type: (_ [(type_identifier) (generic_type)] @hint))
(extends_clause value: [(identifier) (member_expression)] @base)
"""

_GO = """
[(identifier) (field_identifier) (type_identifier) (package_identifier)] @name
(selector_expression field: (_) @member)
(qualified_type name: (_) @member)
(call_expression function: [(identifier) @call (selector_expression field: (_) @call)
  (index_expression operand: [(identifier) @call (selector_expression field: (_) @call)])])
(type_conversion_expression
  type: (generic_type type: [(type_identifier) @call (qualified_type name: (_) @call)]))
(function_declaration name: (_) @function)
(method_declaration receiver: (_) @receiver name: (_) @function)
(method_elem name: (_) @function)
(type_spec name: (_) @class)
(type_alias name: (_) @class)
(const_spec (identifier) @variable)
(var_spec (identifier) @variable)
(field_declaration (field_identifier) @variable)
(parameter_declaration (identifier) @binding)
(short_var_declaration left: (_ (identifier) @binding))
(range_clause left: (_ (identifier) @binding))
(parameter_declaration (identifier) . type: (_) @hint)
(var_spec (identifier) . type: (_) @hint)
(field_declaration (field_identifier) . type: (_) @hint)
(short_var_declaration left: (_ . (identifier) .) right: (_
  [(composite_literal type: (_) @hint) (unary_expression (composite_literal type: (_) @hint))]))
(import_spec) @import
"""

_RUST = """
[(identifier) (field_identifier) (type_identifier) (shorthand_field_identifier) (self) (super) (crate)] @name
(field_expression field: (field_identifier) @member)
(scoped_identifier name: (_) @member)
(scoped_type_identifier name: (_) @member)
(call_expression function:
  [(identifier) @call (field_expression field: (_) @call) (scoped_identifier name: (_) @call)])
(generic_function function:
  [(identifier) @call (field_expression field: (_) @call) (scoped_identifier name: (_) @call)])
(macro_invocation macro: [(identifier) @call (scoped_identifier name: (_) @call)])
(token_tree) @tokens
(function_item name: (_) @function)
(function_signature_item name: (_) @function)
(macro_definition name: (_) @function)
(struct_item name: (_) @class)
(enum_item name: (_) @class)
(union_item name: (_) @class)
(trait_item name: (_) @class)
(mod_item name: (_) @module body: (_))
(type_item name: (_) @variable)
(const_item name: (_) @variable)
(static_item name: (_) @variable)
(enum_variant name: (_) @variable)
(impl_item type: (_) @impl)
(impl_item trait: (_) @base)
(parameter pattern: (identifier) @binding)
(closure_parameters (identifier) @binding)
(let_declaration pattern: (identifier) @binding)
(for_expression pattern: (identifier) @binding)
(parameter pattern: (identifier) type: (_) @hint)
(let_declaration pattern: (identifier) type: (_) @hint)
(use_declaration) @import
(mod_item !body) @import
"""

_JAVA = """
[(identifier) (type_identifier) (this) (super)] @name
(field_access field: (_) @member)
(method_invocation object: (_) name: (_) @member)
(method_invocation name: (_) @call)
(method_reference "::" (identifier) @member @call)
(scoped_type_identifier "." (type_identifier) @member)
(object_creation_expression type: [(type_identifier) @call (generic_type . (type_identifier) @call)
                                   (scoped_type_identifier (type_identifier) @call .)])
(method_declaration name: (_) @function)
(constructor_declaration name: (_) @function)
(class_declaration name: (_) @class)
(interface_declaration name: (_) @class)
(enum_declaration name: (_) @class)
(record_declaration name: (_) @class)
(annotation_type_declaration name: (_) @class)
(enum_constant name: (_) @variable)
(variable_declarator name: (identifier) @variable)
(formal_parameter name: (_) @binding)
(enhanced_for_statement type: (_) @hint name: (_) @binding)
(catch_formal_parameter name: (_) @binding)
(lambda_expression parameters: [(identifier) @binding (inferred_parameters (identifier) @binding)])
(formal_parameter type: (_) @hint)
(local_variable_declaration type: (_) @hint)
(field_declaration type: (_) @hint)
(superclass (_) @base)
(type_list (_) @base)
(import_declaration) @import
"""

# The package of each grammar, the function in it, and the query.
_GRAMMARS = {
    "python": ("python", "language", _PYTHON),
    "javascript": ("javascript", "language", _SCRIPT + _JAVASCRIPT + _JSX),
    "typescript": ("typescript", "language_typescript", _SCRIPT + _TYPESCRIPT),
    "tsx": ("typescript", "language_tsx", _SCRIPT + _TYPESCRIPT + _JSX),
    "go": ("go", "language", _GO),
    "rust": ("rust", "language", _RUST),
    "java": ("java", "language", _JAVA),
}


@cache
def grammar(language: str) -> tuple[Language, Query]:
    package, function, query = _GRAMMARS[language]
    loaded = Language(getattr(import_module(f"tree_sitter_{package}"), function)())
    return loaded, Query(loaded, query)

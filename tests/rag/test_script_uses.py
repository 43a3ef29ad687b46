"""Which lines of JavaScript and TypeScript use a definition."""

import pytest

from tests.rag.marked import check
from tests.rag.support import write

CLASSES = "export class A { m() {} }\nexport class B { m() {} }\nexport class Child extends A { m() {} }\n"

RECEIVERS = {
    "fields": """
        class Holder {
          made = new A()
          #hidden?: A | null
          constructor(private given: A, readonly other: B) {}
          get computed() { return this.made }
          use() {
            this.made.m()  <- type
            this.#hidden?.m()  <- type
            run(() => this.given.m())  <- type
            this.computed!.m()  <- type
            this.other.m()
            run(function () { this.made.m() })  <- name
          }
        }
    """,
    "results": """
        async function declared(): Promise<A> {}
        const inferred = async () => ({ a: new A(), b: new B() })
        async function use(x) {
          (await declared()).m();  <- type
          declared().then((a) => a.m())  <- type
          const { a, b: other } = await inferred()
          a.m()  <- type
          other.m();
          (x as Awaited<ReturnType<typeof declared>>).m()  <- type
          let later
          later = new A()
          later.m()  <- type
        }
    """,
    "types": """
        interface Base<T> { item: T }
        type Props = Partial<Base<A>> & { all: Record<string, A[]>; each(visit: (a: A) => void): void }
        function use({ item, all, each }: Props, pair: [B, A], map: Map<string, A>, one: Props['item']) {
          item.m()  <- type
          all.x.length, all['x'].length, all[key].filter(Boolean).map((a) => a.m())  <- type
          each((a) => a.m())  <- type
          pair[0].m()
          for (const [key, a] of map) a.m()  <- type
          one.m()  <- type
          let same: typeof item.m.name  <- type
        }
    """,
    "narrowing": """
        const isA = (x: unknown): x is A => true
        function use(x: A, y: A | B, z: unknown) {
          if (x instanceof Child) x.m()
          if (isA(z) && z.m()) {}  <- type
          if (y instanceof A) return
          y.m()
        }
    """,
    "tagged unions": """
        type Shape = { kind: 'a' | 'also'; part: A } | { kind: Kind.B; part: B }
        function use(shape: Shape) {
          if (shape.kind === Kind.B) shape.part.m()
          else shape.part.m()  <- type
          if (shape.kind !== 'a') shape.part.m()  <- type
          switch (shape.kind) {
            case 'a':
            case Kind.B: shape.part.m(); break  <- type
            case Kind.B: return shape.part.m()
            default: shape.part.m()  <- type
          }
        }
    """,
    "react": """
        import React, { createContext, useContext, useRef, useState } from 'react'
        const Context = createContext<A | null>(null)
        const View: React.FC<{ a: A; pick: (a: A) => void }> = ({ a }) => a.m()  <- type
        function Page() {
          useContext(Context).m()  <- type
          useRef<A>(null).current.m()  <- type
          const [state] = useState(() => new A())
          state.m()  <- type
          return <View pick={(a) => a.m()}>Terms & conditions</View>  <- type
        }
    """,
}


@pytest.mark.parametrize("kind", RECEIVERS)
def test_the_type_of_a_receiver(repository, kind):
    source = "        import { A, B, Child } from './classes'" + RECEIVERS[kind]
    check(repository, "A.m", {"classes.ts": CLASSES, "use.tsx": source})


STATIC = "class A {\n static make() {}\n make() {}\n}\nA.make()\nnew A().make()"
CASES = {
    "type arguments after an operator": (
        "lineage get",
        {"a.ts": "function get<T>(u) {}\nconst api = { get }  <- scope\nasync function f() {\n"
         "await get<User>(u)  <- scope\nawait api.get<T>(u)  <- type\nif (!get<T>(x)) {}  <- scope\n}"},
    ),
    "a default export under another name": (
        "getAuth",
        {"tsconfig.json": '{"compilerOptions": {"paths": {"@/*": ["./*"]}}}',
         "lib/auth.ts": "export default function getAuth() {}",
         "lib/index.ts": "export { default } from './auth'  <- import",
         "a.ts": "import auth from '@/lib/auth'  <- import\nauth()  <- import",
         "lib/in/b.ts": "import who from '..'  <- import\nwho()  <- import"},
    ),
    "exports and variables under other names": (
        "lineage fn",
        {"a.ts": "function fn() {}\nexport { fn as alias }\nexport const kept = fn  <- scope\n"
         "export const table = { run: fn }  <- scope",
         "b.ts": "export * as all from './a'",
         "c.ts": "import { alias, kept, table } from './a'\nimport { all } from './b'\nalias()  <- import\n"
         "kept()  <- import\ntable.run()  <- type\nall.alias()  <- import\nother.run()"},
    ),
    "a variable that holds it is not tied": (
        "a.ts:fn", {"a.ts": "function fn() {}\nconst kept = fn  <- scope\nkept()  <- name"},
    ),
    "a wrapped component": (
        "lineage Button",
        {"Btn.tsx": "function Button() {}\nexport default connect(map)(memo(Button))  <- scope",
         "a.tsx": "import Btn from './Btn'\nconst a = <Btn />  <- import"},
    ),
    "a closing tag and a type call nothing": (
        "lineage B", {"a.tsx": "function B() {}\nconst a = <B>  <- scope\n</B>\ntype T = typeof B"},
    ),
    "CommonJS": (
        "lineage total",
        {"a.js": "function total() {}\nmodule.exports = total",
         "b.js": "const sum = require('./a')\nsum()  <- import\nmodule.exports = { renamed: sum }",
         "c.js": "const { renamed } = require('./b')\nrenamed()  <- import\n"
         "require('./b').renamed()  <- import"},
    ),
    "a lazy import": (
        "Page.tsx:Page",
        {"Page.tsx": "export default function Page() {}",
         "a.tsx": "const Late = lazy(() => import('./Page'))  <- name\nconst a = <Late />  <- name"},
    ),
    "a method that is taken apart or assigned": (
        "Api.load",
        {"a.ts": "class Api { load() {} }\ndeclare function useApi(): Api\n"
         "const { load } = useApi()  <- type\n"
         "load()  <- name\nuseApi().load = () => {}  <- type\ntype L = Api['load']  <- type"},
    ),
    "a path with dots": (
        "app/[...slug]/page.ts:name",
        {"app/[...slug]/page.ts": "function name() {}\nname()  <- scope",
         "app/page.ts": "function name() {}\nname()"},
    ),
    "a hidden folder": (
        "ui/.storybook/main.ts:f", {"ui/.storybook/main.ts": "function f() {}\nf()  <- scope"},
    ),
    "a field of an interface": (
        "P.size",
        {"a.ts": "interface P { size: number }\nconst p: P = { size: 1 }  <- type\np.size  <- type\n"
         "let size\n"
         "function f<T extends P>(p: T) {}\nf({ size: 1 })  <- name"},
    ),
    "keys, parameters and tags": (
        "a.tsx:save",
        {"a.tsx": "function save() {}\nrun({ save: 1 })\ninterface P { save: boolean }\n"
         "function f({ x: save }, g = ([save]) => save) { save() }\n{ const save = 1; save }\n"
         "let a = <save save='' />\nrun({ save })  <- scope"},
    ),
    "an instance method": ("A#make", {"a.ts": STATIC + "  <- type"}),
    "a private name is not passed on": (
        "b.ts:f",
        {"a.ts": "function f() {}\nexport {}", "b.ts": "export function f() {}",
         "c.ts": "export * from './b'\nexport type * from './a'",
         "d.ts": "import { f } from './c'  <- import"},
    ),
    "global declarations": (
        "Shared",
        {"a.d.ts": "export {}\ndeclare global { interface Shared {} }", "b.ts": "let x: Shared  <- import",
         "c.ts": "let y: import('./b').Shared[]  <- name"},
    ),
    "a global of another script": ("a.js:cache", {"a.js": "function cache() {}", "b.js": "cache()  <- name"}),
    "a prototype": (
        "A.m",
        {"a.js": "class A { constructor() { this.own = new A() } }\nA.prototype.m = function () {}\n"
         "new A().own.m()  <- type"},
    ),
    "constructors": (
        "lineage P.constructor",
        {"a.ts": "class P { constructor() {} }\nclass Q extends P {}\nnew Q()  <- scope\n"
         "class R extends P { constructor() { super() } }  <- scope\nnew R()"},
    ),
    "keywords as names": (
        "f",
        {"a.ts": "function f() {}\ninterface I<in out T> {\n abstract?: 1\n in2: 2\n}\nconst using = 1;\n"
         "`${using}`, g<typeof import('a')>()\nf()  <- scope"},
    ),
}  # fmt: skip


@pytest.mark.parametrize("case", CASES)
def test_uses(repository, case):
    check(repository, *CASES[case])


def test_a_lineage_goes_down_through_an_alias_and_a_typed_field(project, repository):
    files = {
        "tsconfig.json": '{"compilerOptions": {"paths": {"@/*": ["./src/*"]}}}',
        "src/lib/store.ts": "export class Store { save() { write() } }\nfunction write() {}\n"
        "class B { save() {} }",
        "src/app/route.ts": "import { Store } from '@/lib/store'\n"
        "class Api { store: Store\npost() { this.store.save() } }",
    }
    write(project, files)
    items = repository.lineage("Api.post", direction="downstream", depth=2).items
    assert [(item.symbol, item.match) for item in items] == [("Store.save", "type"), ("write", "scope")]


@pytest.mark.parametrize(
    ("symbol", "lines"), [("a.ts:2:make", [2, 5]), ("a.ts:3:2:A.make", [3, 6]), ("./a.ts:8:User", [8, 9])]
)
def test_a_line_picks_one_of_two_definitions_with_one_title(project, repository, symbol, lines):
    write(project, {"a.ts": STATIC + "\nconst User = 1\ntype User = {}\nlet a: User\nrun(User)"})
    assert [item.line for item in repository.where_used(symbol).items] == lines

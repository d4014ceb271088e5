/* peer [URL]: calls the server at URL or, without one, serves and prints its port. */
#include <arpa/inet.h>
#include <assert.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <xmlrpc-c/base.h>
#include <xmlrpc-c/client.h>
#include <xmlrpc-c/server.h>
#include <xmlrpc-c/server_abyss.h>

static xmlrpc_value *sample(xmlrpc_env *env) {
  unsigned char bytes[256];
  for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = i;
  return xmlrpc_build_value(
      env, "{s:(sssss),s:(ii),s:I,s:(dddd),s:b,s:(ni),s:(()(i)(iii)),s:t,s:6}",
      "texts", "", "  padded  ", "Zoë 日本語", "<a href=\"x\">&'</a>]]>", "one\ntwo\tthree",
      "ints", INT32_MIN, INT32_MAX,
      "long", (xmlrpc_int64)INT64_MIN,
      "doubles", 1.5, 3.0, -0.25, 1e15,
      "flag", 1,
      "holes", 0,
      "lists", 1, 1, 2, 3,
      "when", (time_t)1709210096,
      "bytes", bytes, sizeof bytes);
}

/* The library has no comparison, but it writes equal values alike. */
static int is_the_sample(xmlrpc_env *env, xmlrpc_value *found) {
  xmlrpc_mem_block *ours = xmlrpc_mem_block_new(env, 0), *theirs = xmlrpc_mem_block_new(env, 0);
  xmlrpc_serialize_value(env, ours, sample(env));
  xmlrpc_serialize_value(env, theirs, found);
  size_t size = xmlrpc_mem_block_size(ours);
  return !env->fault_occurred && size == xmlrpc_mem_block_size(theirs) &&
         !memcmp(xmlrpc_mem_block_contents(ours), xmlrpc_mem_block_contents(theirs), size);
}

static xmlrpc_value *swap(xmlrpc_env *env, xmlrpc_value *args, void *server, void *call) {
  if (is_the_sample(env, xmlrpc_array_get_item(env, args, 0))) return sample(env);
  xmlrpc_env_set_fault(env, 1, "another sample");
  return NULL;
}

static xmlrpc_value *greet(xmlrpc_env *env, xmlrpc_value *args, void *server, void *call) {
  const char *name, *title = "Dear";
  xmlrpc_decompose_value(env, args, xmlrpc_array_size(env, args) > 1 ? "(ss)" : "(s)", &name, &title);
  return env->fault_occurred ? NULL : xmlrpc_string_new_f(env, "%s %s", title, name);
}

static xmlrpc_value *refuse(xmlrpc_env *env, xmlrpc_value *args, void *server, void *call) {
  xmlrpc_env_set_fault(env, 7, "Zoë <b>");
  return NULL;
}

static void serve(xmlrpc_env *env) {
  xmlrpc_registry *registry = xmlrpc_registry_new(env);
  struct xmlrpc_method_info3 methods[] = {{"swap", swap}, {"greet", greet}, {"refuse", refuse}};
  for (size_t i = 0; i < sizeof methods / sizeof *methods; i++)
    xmlrpc_registry_add_method3(env, registry, &methods[i]);

  int port = socket(AF_INET, SOCK_STREAM, 0);
  struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  assert(!bind(port, (struct sockaddr *)&address, size) && !listen(port, 8));
  assert(!getsockname(port, (struct sockaddr *)&address, &size));
  printf("%d\n", ntohs(address.sin_port));
  fflush(stdout);
  xmlrpc_server_abyss_parms settings = {.registryP = registry, .socket_bound = 1, .socket_handle = port};
  xmlrpc_server_abyss(env, &settings, XMLRPC_APSIZE(socket_handle));
}

static void call(xmlrpc_env *env, const char *url) {
  xmlrpc_client_init2(env, XMLRPC_CLIENT_NO_FLAGS, "peer", "1", NULL, 0);
  xmlrpc_value *swapped = xmlrpc_client_call(env, url, "swap", "(V)", sample(env));
  if (env->fault_occurred) return;
  assert(is_the_sample(env, swapped));

  const char *greeting;
  xmlrpc_read_string(env, xmlrpc_client_call(env, url, "greet", "(sn)", "Zoë"), &greeting);
  assert(!strcmp(greeting, "Dear Zoë"));

  xmlrpc_client_call(env, url, "refuse", "()");
  assert(env->fault_code == 7 && strstr(env->fault_string, "{\"Sealed\":\"Zoë <b>\"}"));
  xmlrpc_env_init(env);
  puts("ok");
}

int main(int argc, char **argv) {
  xmlrpc_env env;
  xmlrpc_env_init(&env);
  if (argc > 1) call(&env, argv[1]);
  else serve(&env);
  if (env.fault_occurred) fprintf(stderr, "%s\n", env.fault_string);
  return env.fault_occurred;
}

// Written by scripts/fit_polynomials.py, and read by common/elementary.py too.
// A constant is the sum of its entries. A polynomial's begin with the highest power.

#if SIZE == 8
static constant number LN_2[] = {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56};
static constant number LOG2_E[] = {0x1.71547652b82fep+0};
static constant number ROOT_HALF[] = {0x1.6a09e667f3bcdp-1};
static constant number TWO_THIRDS[] = {0x1.5555555555555p-1, 0x1.5555555555555p-55};
static constant number SIXTH[] = {0x1.5555555555555p-3};
static constant number HALF_PI[] = {0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54,
    -0x1.f1976b7ed8fbcp-110};
static constant number TWO_OVER_PI[] = {0x1.45f306dc9c883p-1};
static constant number GELU_LINEAR[] = {0x1.9884533d43651p+0, -0x1.cbc0d30ebfd15p-54};
static constant number GELU_CUBIC[] = {0x1.2444f2a4d8b4bp-4, -0x1.6c843a29d1c7p-61};
// exp(r) = 1 + r + r^2 P(r), within 2^-55.5
static constant number EXP_TERMS[] = {0x1.ae7b2c95a0752p-26, 0x1.28a2d1492d686p-22,
    0x1.71de7e3328dbdp-19, 0x1.a019a66950513p-16, 0x1.a01a01798b76cp-13, 0x1.6c16c17f3d7f2p-10,
    0x1.1111111118217p-7, 0x1.55555555520eap-5, 0x1.555555555553dp-3, 0x1.0000000000005p-1};
// log(1 + f) = f + f^2 P(f), within 2^-58.9
static constant number LOG_TERMS[] = {-0x1.88a5786d6225ep-6, 0x1.cfe1b8a5de789p-5,
    -0x1.011de11f3a8b8p-4, 0x1.bccdb48b2473cp-5, -0x1.b48a96bccc9dfp-5, 0x1.dc6579575ad56p-5,
    -0x1.00ca08c776673p-4, 0x1.116c8a1b156b3p-4, -0x1.2489ea022ddffp-4, 0x1.3b0d4d6ab198ep-4,
    -0x1.55556d0c9bf48p-4, 0x1.745d5adc760eep-4, -0x1.99999af986021p-4, 0x1.c71c701cb807dp-4,
    -0x1.fffffff1d5a5cp-4, 0x1.249249278d4bap-3, -0x1.555555556d853p-3, 0x1.99999999944bcp-3,
    -0x1.ffffffffffe56p-3, 0x1.555555555557p-2, -0x1p-1};
// 2 atanh(s) = 2 s + 2/3 s^3 + s^5 P(s^2), within 2^-66.1
static constant number ATANH_TERMS[] = {0x1.0e6afe2195062p-3, 0x1.0f7b68f403a3fp-3,
    0x1.3b1f1fbe98683p-3, 0x1.745ce8b428b2p-3, 0x1.c71c72311bc44p-3, 0x1.2492492454ee3p-2,
    0x1.9999999999b4cp-2};
// sin(x) = x + x^3 P(x^2), within 2^-57.7
static constant number SIN_TERMS[] = {0x1.5d7b3c599b11bp-33, -0x1.ae5e1367cb33fp-26,
    0x1.71de350c4d2e6p-19, -0x1.a01a019b92c0bp-13, 0x1.111111110f45bp-7, -0x1.5555555555546p-3};
// cos(x) = 1 + x^2 P(x^2), within 2^-63.7
static constant number COS_TERMS[] = {-0x1.8f8e4c8316151p-37, 0x1.1ee9ac9549dc1p-29,
    -0x1.27e4f7ab19688p-22, 0x1.a01a019c2b83dp-16, -0x1.6c16c16c14bf7p-10, 0x1.5555555555549p-5,
    -0x1p-1};
// atan(x) = x + x^3 P(x^2), within 2^-57.3
static constant number ATAN_TERMS[] = {0x1.af3c2a9a965ccp-17, -0x1.37417a0ff51ecp-13,
    0x1.aac07ebff3d86p-11, -0x1.73a83b984ef2fp-9, 0x1.d14dfd9d85a16p-8, -0x1.c2ff51fdfd16cp-7,
    0x1.65cb8622058a2p-6, -0x1.e7f86ec5a95ebp-6, 0x1.2b8aa9f506f5cp-5, -0x1.5952abd1e9b9ep-5,
    0x1.82bb6365a8f4dp-5, -0x1.ae55096997cb9p-5, 0x1.e1b97f3da4f64p-5, -0x1.110e21d2aa6f8p-4,
    0x1.3b1360a94707cp-4, -0x1.745d112838a0ep-4, 0x1.c71c7177f1d86p-4, -0x1.249249235b8ddp-3,
    0x1.9999999994b2ap-3, -0x1.555555555551dp-2};
// tanh(x) = x + x^3 P(x^2), within 2^-59.2
static constant number TANH_TERMS[] = {-0x1.8d97f3471a3dcp-20, 0x1.3df3f0683f26bp-17,
    -0x1.19c58fdfefa76p-15, 0x1.87d1c64cf2729p-14, -0x1.f24ac44afc94ep-13, 0x1.3518724e5d4fp-11,
    -0x1.7d9c57910f23bp-10, 0x1.d6d344ff1d30ap-9, -0x1.226e31af7826fp-7, 0x1.664f4862b1b1p-6,
    -0x1.ba1ba1b9765c2p-5, 0x1.111111111039ap-3, -0x1.5555555555549p-2};
// erf(x) = x + x P(x^2), within 2^-56.3
static constant number ERF_TERMS[] = {0x1.2600810671331p-34, -0x1.453261200b184p-30,
    0x1.fc0fdaf91b897p-27, -0x1.5f8e89288ca2ap-23, 0x1.b9ed791a90f17p-20, -0x1.f4d31e13b86f4p-17,
    0x1.f9a334289efeap-14, -0x1.c02db49267ac7p-11, 0x1.565bcd126eb03p-8, -0x1.b82ce312ab114p-6,
    0x1.ce2f21a04361p-4, -0x1.812746b0379fdp-2, 0x1.06eba8214db69p-3};
// erf(x) = 1 - exp(P(x - 1) - x^2), within 2^-55.9
static constant number ERFC_TERMS[] = {-0x1.4c91676f887adp-38, 0x1.ff695919a111p-34,
    -0x1.625fb91eb0f62p-30, 0x1.1eb78b9e90574p-27, -0x1.190e89058c3bdp-25, 0x1.e2bef404235fap-25,
    0x1.bf65128c0820bp-23, -0x1.1ed0eb75f5024p-19, 0x1.44b16c5327637p-17, -0x1.c863e42e83954p-16,
    0x1.b9376640bfe56p-16, 0x1.f1afd234551b2p-13, -0x1.033f58085940ep-9, 0x1.48c9d36868f1ep-7,
    -0x1.5477f09912c32p-5, 0x1.4150fb975190bp-3, -0x1.4726c001b0824p-1, -0x1.b2ff7e4f54543p-1};
// x Phi(-x) = u exp(P(u - 1/2) - x^2 / 2) for u = x / (x + 2), within 2^-54.5
static constant number GELU_TERMS[] = {0x1.9dc7196b19b37p+3, 0x1.ed7506e5ccddcp+3,
    -0x1.cd3715bedaba2p+3, -0x1.b238d72544df8p+4, -0x1.aa5e6f16f847ap+0, 0x1.050d7726ae1cbp+4,
    0x1.31d3ec1bcc5d4p+3, -0x1.b97d82ca787b2p-2, -0x1.da788cab12f1bp+1, -0x1.d4865b6596864p+1,
    -0x1.04c2d9c8c5257p+1, 0x1.8ce6fa796611dp-2, 0x1.de9f0d562e096p+0, 0x1.90d409b6ae618p+0,
    0x1.d56394282f4d5p-3, -0x1.af070c91436a2p-1, -0x1.dc23e67edcd06p-1, -0x1.0a0b652bd066bp-2,
    0x1.af8084f838002p-2, 0x1.1a8a02e6dc473p-1, 0x1.42b47804bf658p-3, -0x1.2cdcc471dd045p-2,
    -0x1.77ba678b379efp-2, -0x1.0960eaad0b75ep-5, 0x1.573e9b57843ccp-2, 0x1.25560671262f5p-2,
    -0x1.4210d382ccb68p-2, -0x1.f8b0d9bd55435p-1, -0x1.966a53310f169p-2};
#else
static constant number LN_2[] = {0x1.62e43p-1f, -0x1.05c61p-29f};
static constant number LOG2_E[] = {0x1.715476p+0f};
static constant number ROOT_HALF[] = {0x1.6a09e6p-1f};
static constant number TWO_THIRDS[] = {0x1.555556p-1f, -0x1.555556p-26f};
static constant number SIXTH[] = {0x1.555556p-3f};
static constant number HALF_PI[] = {0x1.921fb6p+0f, -0x1.777a5cp-25f, -0x1.ee59dap-50f};
static constant number TWO_OVER_PI[] = {0x1.45f306p-1f};
static constant number GELU_LINEAR[] = {0x1.988454p+0f, -0x1.857936p-25f};
static constant number GELU_CUBIC[] = {0x1.2444f2p-4f, 0x1.49b16ap-29f};
// exp(r) = 1 + r + r^2 P(r), within 2^-26.1
static constant number EXP_TERMS[] = {0x1.6b6374p-10f, 0x1.1228fp-7f, 0x1.555724p-5f,
    0x1.5554aep-3f, 0x1.fffffep-2f};
// log(1 + f) = f + f^2 P(f), within 2^-27.7
static constant number LOG_TERMS[] = {-0x1.326758p-4f, 0x1.06c004p-3f, -0x1.0fa6b2p-3f,
    0x1.22b784p-3f, -0x1.542234p-3f, 0x1.99a01ep-3f, -0x1.000434p-2f, 0x1.555558p-2f,
    -0x1.fffff8p-2f};
// 2 atanh(s) = 2 s + 2/3 s^3 + s^5 P(s^2), within 2^-36.7
static constant number ATANH_TERMS[] = {0x1.dfdcf2p-3f, 0x1.24511cp-2f, 0x1.999a04p-2f};
// sin(x) = x + x^3 P(x^2), within 2^-27.8
static constant number SIN_TERMS[] = {-0x1.991e2p-13f, 0x1.1106cap-7f, -0x1.555544p-3f};
// cos(x) = 1 + x^2 P(x^2), within 2^-32.8
static constant number COS_TERMS[] = {0x1.99df5p-16f, -0x1.6c0c16p-10f, 0x1.55554ap-5f, -0x1p-1f};
// atan(x) = x + x^3 P(x^2), within 2^-28.2
static constant number ATAN_TERMS[] = {-0x1.c7dc84p-10f, 0x1.5d871ap-7f, -0x1.f722e6p-6f,
    0x1.d6de14p-5f, -0x1.5709bap-4f, 0x1.c0317ep-4f, -0x1.24177ap-3f, 0x1.9991p-3f,
    -0x1.55553ap-2f};
// tanh(x) = x + x^3 P(x^2), within 2^-29.0
static constant number TANH_TERMS[] = {0x1.c51e5ep-10f, -0x1.f4e156p-8f, 0x1.5f516ap-6f,
    -0x1.b97776p-5f, 0x1.110d86p-3f, -0x1.555548p-2f};
// erf(x) = x + x P(x^2), within 2^-29.4
static constant number ERF_TERMS[] = {0x1.48edeep-14f, -0x1.a3c95cp-11f, 0x1.53ff92p-8f,
    -0x1.b7f858p-6f, 0x1.ce2cfp-4f, -0x1.81273ep-2f, 0x1.06eba8p-3f};
// erf(x) = 1 - exp(P(x - 1) - x^2), within 2^-29.2
static constant number ERFC_TERMS[] = {0x1.8d5942p-13f, -0x1.e2d1bcp-10f, 0x1.44da1ep-7f,
    -0x1.5418ap-5f, 0x1.414d8p-3f, -0x1.4726bap-1f, -0x1.b2ff7ep-1f};
// x Phi(-x) = u exp(P(u - 1/2) - x^2 / 2) for u = x / (x + 2), within 2^-25.2
static constant number GELU_TERMS[] = {0x1.9633cap-3f, 0x1.98af04p-2f, 0x1.532622p-3f,
    -0x1.14d446p-2f, -0x1.75c4c6p-2f, -0x1.15cdb8p-5f, 0x1.5710eap-2f, 0x1.25608ep-2f,
    -0x1.420fcap-2f, -0x1.f8b0e4p-1f, -0x1.966a54p-2f};
#endif

static constant ulong TWO_OVER_PI_WORDS[] = {0x0000000000000000, 0xa2f9836e4e441529,
    0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561, 0xb7246e3a424dd2e0,
    0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41,
    0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f,
    0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b, 0x3d0739f78a5292ea,
    0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};
